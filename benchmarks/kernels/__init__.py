"""edgequant against ggml, side by side. Run `python -m benchmarks.kernels --help`."""
