# What the command needs on Windows and macOS.
if(WIN32)
  # The manifest makes arguments and paths UTF-8, from Windows 10 version 1903.
  target_link_options(verikern_command PRIVATE ${CMAKE_CURRENT_LIST_DIR}/windows.manifest)
  target_link_libraries(verikern_cli PRIVATE normaliz)
  # The macros of windows.h would reach the other files of a batch.
  set_source_files_properties(core/encoding_windows.cpp core/platform_windows.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS "NOMINMAX;WIN32_LEAN_AND_MEAN")
elseif(APPLE)
  # Every macOS has this library, but Zig has no stub to link it by.
  target_link_libraries(verikern_cli PRIVATE ${CMAKE_CURRENT_LIST_DIR}/libiconv.tbd)
endif()
