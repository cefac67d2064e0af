# ggml alone, behind the driver. count.py puts llama.cpp's `ggml` folder next to this file.
cmake_minimum_required(VERSION 3.21)
project(counted_ggml C CXX)

set(BUILD_SHARED_LIBS OFF)
if(GGML_CPU_RISCV64_SPACEMIT)
  string(APPEND CMAKE_C_FLAGS " -include ${PROJECT_SOURCE_DIR}/vmadot-for-clang.h")
  string(APPEND CMAKE_CXX_FLAGS " -include ${PROJECT_SOURCE_DIR}/vmadot-for-clang.h")
endif()
add_subdirectory(ggml EXCLUDE_FROM_ALL)

add_executable(with_ggml with_ggml.c)
target_link_libraries(with_ggml ggml-cpu ggml-base)
install(TARGETS with_ggml)
