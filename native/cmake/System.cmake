# The operating system layer.
set(EQ_ORIGIN "$ORIGIN")
if(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
  target_sources(edgequant PRIVATE src/os/posix.c src/os/linux.c src/os/cgroup.c)
  # Workers outlive dlclose, so their code must too.
  target_link_options(edgequant PRIVATE LINKER:-z,nodelete)
  if(NOT ANDROID)
    target_link_libraries(edgequant PRIVATE pthread)
  endif()
else()
  message(FATAL_ERROR "src/os has no layer for ${CMAKE_SYSTEM_NAME}")
endif()
