# The shared library, from the static one's objects. It exports the C interface and nothing else.
add_library(${target}_shared SHARED $<TARGET_OBJECTS:${target}>)
add_library(${target}::shared ALIAS ${target}_shared)
get_target_property(dependencies ${target} LINK_LIBRARIES)
target_link_libraries(${target}_shared PRIVATE ${dependencies})
target_compile_features(${target}_shared INTERFACE cxx_std_23)
get_target_property(headers ${target} INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(${target}_shared INTERFACE ${headers})
if(VERIKERN_PREFIX)
  target_compile_definitions(${target}_shared INTERFACE ${renames})
endif()
if(WIN32)
  # A module definition file, because dllexport in these objects would make a program that links
  # the static library export them too. It lists the C functions that this build defines.
  file(GLOB public_headers ${PROJECT_SOURCE_DIR}/include/verikern/c/*.h)
  get_target_property(c_api_sources ${target} SOURCES)
  list(FILTER c_api_sources INCLUDE REGEX "/(c_api/[^/]+|core/buffer)\\.cpp$")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
  set(definitions "EXPORTS\n")
  foreach(source IN LISTS c_api_sources)
    file(READ ${source} text)
    # A definition starts in the first column, and a call does not.
    string(REGEX MATCHALL "\n([a-z][^(\n]*[ *])?verikern_[a-z0-9_]+\\(" names "${text}")
    list(TRANSFORM names REPLACE "^.*(verikern_[a-z0-9_]+)\\($" "${VERIKERN_PREFIX}\\1\n")
    string(APPEND definitions ${names})
  endforeach()
  file(CONFIGURE OUTPUT exports.def CONTENT "${definitions}")
  target_sources(${target}_shared PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/exports.def)
  target_compile_definitions(${target}_shared INTERFACE VERIKERN_DLL_IMPORT)
elseif(NOT APPLE)
  # libstdc++ overrides hidden visibility for its templates; libc++ only for new and delete.
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: @target@_*; local: *; };\n")
  target_link_options(${target}_shared PRIVATE LINKER:--version-script=${exports})
endif()
# Before 1.0, each minor version may change the ABI.
set_target_properties(${target}_shared PROPERTIES
  OUTPUT_NAME ${target}
  EXPORT_NAME shared
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
