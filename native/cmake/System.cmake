# The operating system layer.
set(EQ_ORIGIN "$ORIGIN")
if(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
  target_sources(edgequant PRIVATE src/os/posix.c src/os/linux.c src/os/cgroup.c)
  # Workers outlive dlclose, so their code must too.
  target_link_options(edgequant PRIVATE LINKER:-z,nodelete)
  if(NOT ANDROID)
    target_link_libraries(edgequant PRIVATE pthread)
  endif()
elseif(APPLE)
  target_sources(edgequant PRIVATE src/os/posix.c src/os/apple.c)
  set(EQ_ORIGIN "@loader_path")
  # Mach-O has only 8 bits for a version's last part, which here is a build number.
  set_target_properties(edgequant PROPERTIES
    MACHO_CURRENT_VERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
elseif(MINGW)
  target_sources(edgequant PRIVATE src/os/windows.c)
else()
  message(FATAL_ERROR "src/os has no layer for ${CMAKE_SYSTEM_NAME} with ${CMAKE_C_COMPILER_ID}")
endif()
