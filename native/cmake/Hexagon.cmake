# The Hexagon back end: the host's side in this library, and a sub-build for each DSP architecture.
set(HEXAGON_TOOLCHAIN_FILE "" CACHE FILEPATH "A CMake toolchain file for the DSP; adds the back end")
set(EDGEQUANT_HEXAGON_ARCHES v73 v75 v79 v81 CACHE STRING "The DSP libraries to build")
set(HEXAGON_SDK_ROOT "$ENV{HEXAGON_SDK_ROOT}" CACHE PATH "Qualcomm's Hexagon SDK")
set(EDGEQUANT_HEXAGON_MAPPER "" CACHE FILEPATH "Implements src/hexagon/dsp/extended.h with the SDK")
option(EDGEQUANT_HEXAGON "Build the host's side even with no DSP toolchain" OFF)
if(NOT HEXAGON_TOOLCHAIN_FILE AND NOT EDGEQUANT_HEXAGON)
  return()
endif()

foreach(part access backend batch buffer fastrpc info mapping plan plan_attention plan_copy
    plan_matmul plan_recurrent plan_rows session settings staging tiles weights)
  target_sources(edgequant PRIVATE src/hexagon/host/${part}.c)
  # Drafts name the first fields by position, and leave most of the rest out.
  set_source_files_properties(src/hexagon/host/${part}.c PROPERTIES
    COMPILE_OPTIONS -Wno-missing-field-initializers)
endforeach()
target_compile_definitions(edgequant PRIVATE EQ_HAVE_HEXAGON)
target_link_libraries(edgequant PRIVATE ${CMAKE_DL_LIBS})
if(NOT HEXAGON_TOOLCHAIN_FILE)
  return()
endif()

set(mapper extended.c)
if(HEXAGON_SDK_ROOT AND EDGEQUANT_HEXAGON_MAPPER)
  set(mapper ${EDGEQUANT_HEXAGON_MAPPER})
  set_source_files_properties(src/hexagon/host/info.c PROPERTIES COMPILE_DEFINITIONS EQ_HEXAGON_SDK)
elseif(EDGEQUANT_HEXAGON_MAPPER)
  message(FATAL_ERROR "EDGEQUANT_HEXAGON_MAPPER needs the SDK; set HEXAGON_SDK_ROOT")
elseif(HEXAGON_SDK_ROOT)
  message(WARNING "The SDK is not used without EDGEQUANT_HEXAGON_MAPPER: weights stay below 4 GiB")
endif()

if(POLICY CMP0225)
  cmake_policy(SET CMP0225 NEW)
endif()
include(ExternalProject)
foreach(arch IN LISTS EDGEQUANT_HEXAGON_ARCHES)
  ExternalProject_Add(dsp-${arch}
    SOURCE_DIR ${PROJECT_SOURCE_DIR}/src/hexagon/dsp BINARY_DIR dsp-${arch}
    BUILD_ALWAYS ON INSTALL_COMMAND ""
    CMAKE_ARGS --toolchain ${HEXAGON_TOOLCHAIN_FILE} -DHEXAGON_ARCH=${arch}
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
      -DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${PROJECT_BINARY_DIR}/lib
      -DEDGEQUANT_WERROR=${EDGEQUANT_WERROR} -DHEXAGON_SDK_ROOT=${HEXAGON_SDK_ROOT}
      -DEQ_MAPPER_SOURCE=${mapper})
  set(library ${PROJECT_BINARY_DIR}/lib/libedgequant_${arch}_skel.so)
  install(FILES ${library} DESTINATION lib COMPONENT archive)
  install(FILES ${library} DESTINATION edgequant COMPONENT wheel EXCLUDE_FROM_ALL)
endforeach()
install(FILES include/edgequant_hexagon.h DESTINATION include COMPONENT archive)
