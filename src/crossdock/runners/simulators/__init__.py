"""Models of hardware that QEMU lacks. Their C sources are compiled on first use."""
