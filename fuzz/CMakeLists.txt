# The preset instruments everything. The reference and the claims are not under test, and are most of
# the time to compile and to run.
target_compile_options(verikern_reference PRIVATE -fno-sanitize=all -g0)
target_compile_options(verikern_oracle PRIVATE -fno-sanitize=all -g0)
# Tracing comparisons helps to guess an input's bytes, which a generator or a parser of numbers has
# transformed before the library sees them. It would slow each of the kernels' loops several times.
target_compile_options(verikern PRIVATE -fno-sanitize-coverage=trace-cmp)
target_compile_definitions(verikern_harness PRIVATE VERIKERN_SANITIZED)

function(add_fuzzer name)
  add_executable(fuzz_${name} ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE verikern_harness)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set(names ${names} ${name} PARENT_SCOPE)
endfunction()

# One target for each family that has claims.
file(GLOB_RECURSE claim_files CONFIGURE_DEPENDS
  RELATIVE ${PROJECT_SOURCE_DIR}/oracle ${PROJECT_SOURCE_DIR}/oracle/*claims.cpp)
list(TRANSFORM claim_files REPLACE "/.*" "" OUTPUT_VARIABLE families)
list(REMOVE_DUPLICATES families)
add_library(verikern_claims_driver OBJECT claims/claims.cpp)
target_link_libraries(verikern_claims_driver PRIVATE verikern_harness)
foreach(family IN LISTS families)
  file(CONFIGURE OUTPUT ${family}_family.cpp
    CONTENT "const char* get_fuzzed_family() { return \"@family@\"; }\n")
  add_fuzzer(${family} ${CMAKE_CURRENT_BINARY_DIR}/${family}_family.cpp)
  target_link_libraries(fuzz_${family} PRIVATE verikern_claims_driver verikern_oracle)
endforeach()

# And one for each file here.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  string(REGEX REPLACE "_fuzz$" "" name ${name})
  add_fuzzer(${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE verikern_cli)
endforeach()
target_link_libraries(fuzz_c_abi PRIVATE verikern_probes)

list(JOIN names "\n" lines)
file(WRITE ${PROJECT_BINARY_DIR}/fuzzers.txt "${lines}\n")
