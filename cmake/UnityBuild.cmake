# Unity builds: many sources in one translation unit, which parses headers and instantiates templates
# once. CMake's own UNITY_BUILD cannot batch Highway's sources, which include themselves once for
# each SIMD target, and its absolute paths keep checkouts from sharing ccache's entries.
#
# File-local names must be unique within a batch. A file of claims has a namespace of its own.

# The sources that some batch includes, for scripts/lint.
file(WRITE ${CMAKE_BINARY_DIR}/batched_sources.txt "")

function(verikern_write_batch target name)
  get_target_property(source_directory ${target} SOURCE_DIR)
  get_target_property(binary_directory ${target} BINARY_DIR)
  set(batch ${target}_${name}.cpp)
  set(content "")
  set(restore_include "")
  if(name MATCHES "_simd$")
    # foreach_target.h has an include guard, so it repeats the batch and not each source.
    set(restore_include "#undef HWY_TARGET_INCLUDE\n#define HWY_TARGET_INCLUDE \"${batch}\"\n")
    set(content "${restore_include}#include <hwy/foreach_target.h>\n")
  endif()
  foreach(source IN LISTS ARGN)
    file(APPEND ${CMAKE_BINARY_DIR}/batched_sources.txt "${source}\n")
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${source_directory})
    string(APPEND content "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  file(CONFIGURE OUTPUT ${binary_directory}/batches/${batch} CONTENT "${content}${restore_include}")
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(${target} PRIVATE ${binary_directory}/batches/${batch})
  target_include_directories(${target} PRIVATE ${source_directory} ${binary_directory}/batches)
endfunction()

# verikern_batch_sources(TARGET [NAME REGEX]...)
# If VERIKERN_UNITY_BUILD is on, compiles each C++ source of TARGET in the first batch whose REGEX
# matches its path, relative to TARGET's directory. A source that matches none is compiled alone,
# as is one with the property SKIP_UNITY_BUILD_INCLUSION.
function(verikern_batch_sources target)
  if(NOT VERIKERN_UNITY_BUILD)
    return()
  endif()
  get_target_property(source_directory ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  while(ARGN)
    list(POP_FRONT ARGN name regex)
    set(scalar_sources "")
    set(simd_sources "")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${source_directory} OUTPUT_VARIABLE path)
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${source_directory} OUTPUT_VARIABLE relative_path)
      get_source_file_property(is_skipped ${path} TARGET_DIRECTORY ${target} SKIP_UNITY_BUILD_INCLUSION)
      if(is_skipped OR NOT relative_path MATCHES "${regex}")
        continue()
      endif()
      list(REMOVE_ITEM sources ${source})
      file(STRINGS ${path} simd_include REGEX "^#include <hwy/foreach_target.h>")
      if(simd_include)
        list(APPEND simd_sources ${path})
      else()
        list(APPEND scalar_sources ${path})
      endif()
    endforeach()
    if(simd_sources)
      verikern_write_batch(${target} ${name}_simd ${simd_sources})
    endif()
    if(scalar_sources)
      verikern_write_batch(${target} ${name} ${scalar_sources})
    endif()
  endwhile()
endfunction()
