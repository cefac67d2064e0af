# ggml alone, behind the driver. programs.py puts llama.cpp's `ggml` folder next to this file.
cmake_minimum_required(VERSION 3.21)
project(counted_ggml C CXX)

set(BUILD_SHARED_LIBS OFF)
if(GGML_CPU_RISCV64_SPACEMIT)
  set(CMAKE_PROJECT_ggml_INCLUDE ${PROJECT_SOURCE_DIR}/packaging/ggml-spacemit-with-clang.cmake)
endif()
add_subdirectory(ggml EXCLUDE_FROM_ALL)

add_executable(with_ggml with_ggml.c)
target_link_libraries(with_ggml ggml-cpu ggml-base)
install(TARGETS with_ggml)
