# Stands in for llama.cpp's source, so that `crossdock plan` works in this folder.
cmake_minimum_required(VERSION 3.21)
message(FATAL_ERROR "To build these rows, copy matrix.yaml into a llama.cpp checkout")
