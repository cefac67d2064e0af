"""Running the shipped bytes on each CPU model."""
