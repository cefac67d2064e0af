# One compile serves two components: `wheel` and `archive`.
include(CMakePackageConfigHelpers)

# A wheel cannot hold symlinks, so it gets the one real file. A plain install leaves this out.
install(PROGRAMS $<TARGET_FILE:edgequant> DESTINATION edgequant
  RENAME libedgequant${CMAKE_SHARED_LIBRARY_SUFFIX} COMPONENT wheel EXCLUDE_FROM_ALL)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME archive)
install(TARGETS edgequant EXPORT edgequant
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(TARGETS edgequant-cli RUNTIME DESTINATION bin BUNDLE DESTINATION bin)
install(DIRECTORY include/ DESTINATION include PATTERN edgequant_hexagon.h EXCLUDE)

install(EXPORT edgequant NAMESPACE edgequant:: FILE edgequant-config.cmake
  DESTINATION lib/cmake/edgequant)
write_basic_package_version_file(edgequant-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/edgequant-config-version.cmake DESTINATION lib/cmake/edgequant)

configure_file(cmake/edgequant.pc.in edgequant.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/edgequant.pc DESTINATION lib/pkgconfig)
