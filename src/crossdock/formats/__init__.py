"""Archives, wheels and binaries: reading them, and writing equal contents as equal bytes."""
