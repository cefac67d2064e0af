# What holds for our own compiler on every system. The file that includes this sets CROSSDOCK_*.

set(CMAKE_ASM_COMPILER "${CMAKE_C_COMPILER}")
foreach(owner CMAKE_C_COMPILER CMAKE_CXX_COMPILER)
  set(${owner}_AR "${CMAKE_AR}" CACHE FILEPATH "")
  set(${owner}_RANLIB "${CMAKE_RANLIB}" CACHE FILEPATH "")
endforeach()
if(NOT CMAKE_SYSTEM_NAME MATCHES "Darwin|iOS")  # whose linker has no such option
  foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_RELEASE_INIT -s)
    set(CMAKE_${kind}_LINKER_FLAGS_MINSIZEREL_INIT -s)
  endforeach()
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(DEFINED ENV{CROSSDOCK_EMULATE_COMMANDS})
  set_property(GLOBAL PROPERTY RULE_LAUNCH_CUSTOM "\"$ENV{CMAKE_CROSSCOMPILING_EMULATOR}\"")
endif()

# An absolute build rpath would leave its length in the installed file.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# The host's libraries and headers are never the target's. Those of the build itself and of
# its Python environment may be.
list(APPEND CMAKE_FIND_ROOT_PATH ${CROSSDOCK_ROOTS})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} "${CROSSDOCK_PKG_CONFIG}")

if(CROSSDOCK_SHIPS_CXX_RUNTIME)
  include("${CMAKE_CURRENT_LIST_DIR}/lone-binary.cmake")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/sub-builds.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/${CMAKE_SYSTEM_NAME}.cmake" OPTIONAL)
