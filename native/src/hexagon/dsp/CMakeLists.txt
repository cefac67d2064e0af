# The DSP's library for one architecture. cmake/Hexagon.cmake runs this with a Hexagon toolchain.
cmake_minimum_required(VERSION 3.20...4.1)
project(edgequant_dsp LANGUAGES C)

set(EQ_MAPPER_SOURCE extended.c CACHE STRING "The file that implements extended.h")
option(EDGEQUANT_WERROR "Treat compiler warnings as errors" OFF)
option(EDGEQUANT_HEXAGON_SCALAR "Leave HVX out, to measure what it saves" OFF)

add_library(dsp SHARED
  dma.c
  entry.c
  loop.c
  workers.c
  kernels/attention.c
  kernels/copy.c
  kernels/elementwise.c
  kernels/matmul.c
  kernels/recurrent.c
  kernels/rows.c
  kernels/tame.c
  ${EQ_MAPPER_SOURCE})
set_target_properties(dsp PROPERTIES OUTPUT_NAME edgequant_${HEXAGON_ARCH}_skel C_STANDARD 11)
target_include_directories(dsp PRIVATE ../.. ../../../include)
if(HEXAGON_SDK_ROOT)
  target_include_directories(dsp SYSTEM PRIVATE
    ${HEXAGON_SDK_ROOT}/incs ${HEXAGON_SDK_ROOT}/incs/stddef)
endif()
# Unrolling would only add to the register pressure, and vector loops must not become memcpy.
target_compile_options(dsp PRIVATE -O2 -Wall -Wextra -ffp-contract=off -fno-strict-aliasing -fwrapv
  -fno-unroll-loops -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset
  $<$<BOOL:${EDGEQUANT_WERROR}>:-Werror>)
if(EDGEQUANT_HEXAGON_SCALAR)
  string(REGEX REPLACE "-mhvx[^ ]*" "" CMAKE_C_FLAGS "${CMAKE_C_FLAGS}")
endif()
