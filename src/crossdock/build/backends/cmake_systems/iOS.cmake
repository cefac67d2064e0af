include("${CMAKE_CURRENT_LIST_DIR}/Darwin.cmake")

# CMake tells a device from the simulator by the SDK's name alone.
list(GET CROSSDOCK_ROOTS 0 CROSSDOCK_SDK)
set(CMAKE_OSX_SYSROOT "${CROSSDOCK_SDK}" CACHE PATH "")
set(CMAKE_MACOSX_BUNDLE OFF CACHE BOOL "")
set(BUILD_SHARED_LIBS OFF CACHE BOOL "")
