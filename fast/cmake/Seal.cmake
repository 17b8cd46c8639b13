# A linker keeps one copy of each inline function. If the host's std::isnan or std::sort, built
# with -ffast-math, came first, it would replace ours. So in each member of the archive, only the
# library's own names stay global. The members stay separate, so that a program links only those
# that it calls. After the build, this file runs as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  foreach(tool nm objcopy)
    find_program(VERIKERN_${tool} NAMES ${CMAKE_LIBRARY_ARCHITECTURE}-${tool} ${tool} REQUIRED)
  endforeach()
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -Darchive=$<TARGET_FILE:${target}>
      -Dnm=${VERIKERN_nm} -Dobjcopy=${VERIKERN_objcopy} -P ${CMAKE_CURRENT_LIST_FILE})
  return()
endif()

macro(run)
  execute_process(COMMAND ${ARGV} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
endmacro()

# g++ binds inline variables as "unique", which must become weak before it can become local.
run(${nm} --defined-only ${archive})
string(REGEX MATCHALL " u [^\n]+" unique "${output}")
list(REMOVE_DUPLICATES unique)
list(TRANSFORM unique REPLACE "^ u " --weaken-symbol=)
run(${objcopy} ${unique} ${archive})
# The linker would discard a COMDAT group for the host's of the same name, local symbols included.
run(${objcopy} --remove-section=.group --wildcard --keep-global-symbol=*verikern* ${archive})
