"""Executed instructions per matmul under QEMU, against ggml. Counts are not speeds."""
