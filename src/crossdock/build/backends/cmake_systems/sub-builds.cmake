# This command keeps the target's settings from a sub-build that is for the build machine.
if(EXISTS "${CROSSDOCK_TREE}/sub-builds/cmake")
  set(CMAKE_COMMAND "${CROSSDOCK_TREE}/sub-builds/cmake")
endif()
