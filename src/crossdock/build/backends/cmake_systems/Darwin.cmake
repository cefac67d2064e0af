set(CMAKE_OSX_ARCHITECTURES ${CMAKE_SYSTEM_PROCESSOR} CACHE STRING "")
set(CMAKE_OSX_DEPLOYMENT_TARGET ${CROSSDOCK_FLOOR} CACHE STRING "")

# A binary is signed as it is linked, so installing must not have to edit it.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_BUILD_WITH_INSTALL_NAME_DIR ON)

# A row that lists SDKROOT under `sdks` has Apple's frameworks.
if(DEFINED ENV{SDKROOT})
  list(APPEND CMAKE_FIND_ROOT_PATH "$ENV{SDKROOT}")
endif()
