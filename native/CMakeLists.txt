cmake_minimum_required(VERSION 3.20...4.1)

# VERSION may carry a local part, as in 0.1.42+g1a2b3c4.
file(STRINGS VERSION EQ_VERSION LIMIT_COUNT 1)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS VERSION)
string(REGEX MATCH "^[0-9]+\\.[0-9]+\\.[0-9]+" EQ_RELEASE "${EQ_VERSION}")
project(edgequant VERSION ${EQ_RELEASE} DESCRIPTION "GGUF-compatible matmul kernels" LANGUAGES C)

option(EDGEQUANT_WERROR "Treat compiler warnings as errors" OFF)

# A build that asks for a back end must not quietly come out without it.
if(EDGEQUANT_KLEIDIAI)
  message(FATAL_ERROR "edgequant has no KleidiAI path: src/arm holds only its own NEON kernels")
elseif(EDGEQUANT_ASCEND)
  message(FATAL_ERROR "edgequant has no Ascend back end, for the ${EDGEQUANT_ASCEND} or any other")
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON) # so that no binary ever holds a build path

# Without contraction, plain C rounds alike on every CPU; kernels ask for FMA by name.
add_compile_options(-Wall -Wextra -ffp-contract=off
  "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=." "-ffile-prefix-map=${PROJECT_BINARY_DIR}=.")
if(EDGEQUANT_WERROR)
  add_compile_options(-Werror)
endif()

# An iOS app links the library into itself.
if(IOS)
  set(EQ_LINKAGE STATIC)
else()
  set(EQ_LINKAGE SHARED)
endif()

add_library(edgequant ${EQ_LINKAGE}
  src/api/matmul.c
  src/api/tensor.c
  src/backend/registry.c
  src/backend/select.c
  src/core/error.c
  src/core/fit.c
  src/core/matmul.c
  src/core/pack.c
  src/core/pool.c
  src/core/quantize.c
  src/core/shape.c
  src/core/tensor.c
  src/core/version.c
  src/os/cpu.c
  src/reference/reference.c
  src/tools/bench.c
  src/tools/check_op_case.c
  src/tools/compare.c
  src/tools/info.c
  src/tools/known_answers.c
  src/tools/main.c
  src/tools/op_cases.c
  src/tools/sample.c
  src/tools/selftest.c)
add_library(edgequant::edgequant ALIAS edgequant)
target_include_directories(edgequant
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE src)
set_target_properties(edgequant PROPERTIES
  DEFINE_SYMBOL EQ_BUILDING VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_source_files_properties(src/core/version.c PROPERTIES
  COMPILE_DEFINITIONS "EQ_VERSION=\"${EQ_VERSION}\"")

include(cmake/System.cmake)
include(cmake/Paths.cmake)
include(cmake/Operators.cmake)
include(cmake/Hexagon.cmake)

# The build folder has the archive's layout, so the program runs from either.
add_executable(edgequant-cli cli/main.c)
target_link_libraries(edgequant-cli PRIVATE edgequant)
set_target_properties(edgequant-cli PROPERTIES
  OUTPUT_NAME edgequant INSTALL_RPATH "${EQ_ORIGIN}/../lib")
set_target_properties(edgequant edgequant-cli PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY bin LIBRARY_OUTPUT_DIRECTORY lib)

include(cmake/Install.cmake)
