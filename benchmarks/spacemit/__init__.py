"""Whole models on the RISC-V CPU models: edgequant's released wheel, and llama.cpp's."""
