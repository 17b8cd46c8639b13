# Settings for this repository's own targets. An embedder adds fast/ alone and gets none of them.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# -O3 costs far more build time than it saves outside fast/, which sets its own level.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
add_compile_options(-ffp-contract=off)

if(VERIKERN_WARNINGS)
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
endif()

# A build that runs only where it is made omits AVX-512 if this processor lacks it. The fuzzers check
# the assertions on SSE4, so the checked library omits that too.
if(VERIKERN_CHECKED OR VERIKERN_HOST_TARGETS_ONLY)
  file(STRINGS /proc/cpuinfo avx512_lines REGEX avx512f)
  set(omitted_targets 0)
  if(NOT avx512_lines)
    string(APPEND omitted_targets +HWY_AVX3)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT VERIKERN_CHECKED)
      set(VERIKERN_PLATFORM_SUFFIX ", built for AVX2, SSE4 and SCALAR but not AVX3")
    endif()
  endif()
  if(VERIKERN_CHECKED AND NOT VERIKERN_FUZZ)
    string(APPEND omitted_targets +HWY_SSE4)
  endif()
  if(NOT omitted_targets STREQUAL "0")
    cmake_language(DEFER CALL target_compile_definitions ${VERIKERN_PREFIX}verikern
      PRIVATE "HWY_BROKEN_TARGETS=(${omitted_targets})")
  endif()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/UnityBuild.cmake)
# A static link takes whole objects, so core/, arith/, sums/ and c_api/ are not batched: a program
# that only sums stays small.
cmake_language(DEFER CALL verikern_batch_sources ${VERIKERN_PREFIX}verikern
  assignment "^assignment/" cluster "^cluster/" decision "^(decision|exact|random)/" lcd "^lcd/"
  linalg "^linalg/")

# Reading headers would be most of the build: the standard's take a second a file, and Boost's more.
# They cannot be turned off, because the oracle's routing of calls is one of them.
set(CMAKE_DISABLE_PRECOMPILE_HEADERS OFF)
function(verikern_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <cmath> <functional> <map> <memory> <numeric> <optional> <set> <span>
    <stdexcept> <string> <variant> <vector> ${ARGN})
endfunction()
# For a target whose unity build has too few batches to repay a precompiled header.
function(verikern_precompile_unbatched target)
  if(NOT VERIKERN_UNITY_BUILD)
    verikern_precompile(${ARGV})
  endif()
endfunction()
# The library is left plain for WebAssembly, where an #include that a whole batch lacks then shows.
if(NOT EMSCRIPTEN)
  cmake_language(DEFER CALL verikern_precompile ${VERIKERN_PREFIX}verikern)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Or ccache would see a new header at each checkout.
  list(APPEND CMAKE_CXX_COMPILE_OPTIONS_CREATE_PCH -Xclang -fno-pch-timestamp)
endif()

find_program(VERIKERN_CCACHE ccache)
if(VERIKERN_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH checkout)
  # Relative paths let separate checkouts share cached objects. The rest admits precompiled headers,
  # which ccache makes anew in each directory unless it knows that `c++` is GCC, and accepts a header
  # that CMake wrote in the same second. Depend mode and the inode cache spare each compilation from
  # preprocessing, and from hashing a header of 300 MB.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${checkout} CCACHE_DEPEND=1 CCACHE_INODECACHE=1
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${VERIKERN_CCACHE})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(INSERT CMAKE_CXX_COMPILER_LAUNCHER 1 CCACHE_COMPILERTYPE=gcc)
  endif()
endif()

# Every .cpp file under the current directory, so that a new kernel only adds files.
macro(verikern_glob_sources variable)
  file(GLOB_RECURSE ${variable} CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
endmacro()
