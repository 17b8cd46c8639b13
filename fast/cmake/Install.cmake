# The libraries, the headers, and the files by which CMake and pkg-config find them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(libraries ${target})
if(VERIKERN_SHARED)
  list(APPEND libraries ${target}_shared)
endif()
install(TARGETS ${libraries} EXPORT ${target} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/${target})
set(package ${CMAKE_CURRENT_BINARY_DIR}/package/${target})
install(EXPORT ${target} FILE targets.cmake NAMESPACE ${target}:: DESTINATION ${package_directory})
configure_file(cmake/config.cmake.in ${package}-config.cmake @ONLY)
write_basic_package_version_file(${package}-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${package}-config.cmake ${package}-config-version.cmake DESTINATION ${package_directory})

# Paths are relative to the file, so that `cmake --install --prefix` and a later move both work.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# A C linker needs the directories of Highway and of the C++ run-time library, if it lacks them.
set(private_libraries ${cxx_runtime})
set(private_directories ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
if(NOT is_highway_bundled)
  list(PREPEND private_libraries hwy)
  if(hwy_DIR MATCHES "^(.+)/cmake/hwy$")
    list(PREPEND private_directories ${CMAKE_MATCH_1})
  endif()
endif()
list(REMOVE_ITEM private_directories "" ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
list(TRANSFORM private_directories PREPEND -L)
# A library that is not named by its path needs -l.
list(TRANSFORM private_libraries PREPEND -l REGEX "^[^/-][^/]*$")
list(PREPEND private_libraries ${private_directories})
list(REMOVE_DUPLICATES private_libraries)
list(TRANSFORM private_libraries REPLACE " " "\\\\ ")
list(JOIN private_libraries " " private_libraries)
set(definitions "")
if(VERIKERN_PREFIX)
  list(JOIN renames " -D" definitions)
  string(PREPEND definitions " -D")
endif()
file(CONFIGURE OUTPUT ${package}.pc @ONLY CONTENT [[
families=@family_names@

Name: @target@
Description: Numerical kernels whose answers can be trusted
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@to_headers@@definitions@
Libs: -L${pcfiledir}/.. -l@target@
Libs.private: @private_libraries@ -pthread
]])
install(FILES ${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(is_highway_bundled)
  install(FILES ${highway_directory}/LICENSE
    DESTINATION ${CMAKE_INSTALL_DATADIR}/licenses/${target} RENAME highway.txt)
endif()
