# Highway: the host's target, an installed package, or else a download that becomes part of the
# library. Sets `is_highway_bundled` and `hwy_VERSION`.
set(VERIKERN_HIGHWAY_URL https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz
  CACHE STRING "The URL or path of Highway 1.4.0's source archive, used if none is installed")

# Puts PARENT/NAME on the include path, without the rest of PARENT. That may hold the C library of
# the build machine, which a cross build must not see.
function(verikern_include_isolated parent name)
  set(directory ${CMAKE_CURRENT_BINARY_DIR}/dependencies)
  file(MAKE_DIRECTORY ${directory})
  file(CREATE_LINK ${parent}/${name} ${directory}/${name} SYMBOLIC COPY_ON_ERROR)
  target_include_directories(${target} SYSTEM PRIVATE ${directory})
endfunction()

function(verikern_read_highway_version parent)
  set(numbers "")
  foreach(header base.h highway.h)  # The macros moved between releases.
    file(STRINGS ${parent}/hwy/${header} lines REGEX "^#define HWY_(MAJOR|MINOR|PATCH) ")
    string(REGEX MATCHALL "[0-9]+" matches "${lines}")
    list(APPEND numbers ${matches})
  endforeach()
  list(JOIN numbers . hwy_VERSION)
  return(PROPAGATE hwy_VERSION)
endfunction()

set(is_highway_bundled OFF)
if(FETCHCONTENT_SOURCE_DIR_VERIKERN_HIGHWAY)
  set(is_highway_bundled ON)
elseif(EMSCRIPTEN)
  # With one SIMD target Highway is header-only.
  find_path(VERIKERN_hwy_PARENT hwy/highway.h PATH_SUFFIXES include
    NO_CMAKE_SYSTEM_PATH NO_CMAKE_FIND_ROOT_PATH)
  if(VERIKERN_hwy_PARENT)
    verikern_include_isolated(${VERIKERN_hwy_PARENT} hwy)
    verikern_read_highway_version(${VERIKERN_hwy_PARENT})
  else()
    set(is_highway_bundled ON)
  endif()
else()
  if(NOT TARGET hwy::hwy)
    find_package(hwy 1.0.3 QUIET)
  endif()
  if(TARGET hwy::hwy)
    target_link_libraries(${target} PRIVATE hwy::hwy)
  else()
    set(is_highway_bundled ON)
  endif()
endif()

if(is_highway_bundled)
  include(FetchContent)
  # SOURCE_SUBDIR names no directory, so that Highway's own project adds no target or option to the
  # host's. The content has a name of its own, because the host may fetch another Highway.
  FetchContent_Declare(verikern_highway URL ${VERIKERN_HIGHWAY_URL} SOURCE_SUBDIR none
    URL_HASH SHA256=e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c)
  FetchContent_MakeAvailable(verikern_highway)
  set(highway_directory ${verikern_highway_SOURCE_DIR})
  message(STATUS "verikern compiles Highway from ${highway_directory}")
  verikern_read_highway_version(${highway_directory})
  # The library calls only the detection of SIMD targets. Releases before 1.2 have no abort.cc.
  file(GLOB highway_sources ${highway_directory}/hwy/targets.cc ${highway_directory}/hwy/abort.cc)
  target_sources(${target} PRIVATE ${highway_sources})
  target_include_directories(${target} SYSTEM PRIVATE ${highway_directory})
  # In a namespace of its own, this copy cannot conflict with a Highway that the host links.
  target_compile_definitions(${target} PRIVATE hwy=${target}_hwy)
endif()

if(EMSCRIPTEN)
  # Highway 1.0.3's WebAssembly target has no doubles: this build needs a later release.
  target_compile_definitions(${target} PRIVATE HWY_COMPILE_ONLY_STATIC)
  return()
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64|ARM64")
  # The kernels keep vectors in arrays, which SVE's sizeless types do not allow.
  set(disabled HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)
  set(later_targets 0x4000000)  # NEON_BF16
  # NEON is then the one target. With run-time dispatch Highway marks its functions "+crypto", which
  # stops g++ from inlining them into unmarked ones. This is its switch for having none.
  target_compile_definitions(${target} PRIVATE TOOLCHAIN_MISS_SYS_AUXV_H)
else()
  # SSSE3 would add a copy of every kernel for processors that SSE4 or scalar code serves as well.
  # Under a recent -march, Highway 1.0 takes AVX3_DL for its baseline and then fails to compile.
  set(disabled HWY_SSSE3|HWY_AVX3_DL)
  set(later_targets 0x407f)  # SSE2, and each extension of AVX3_DL
endif()
# Each target of a later release would add a copy too. Not every release has a name for these bits.
if(NOT hwy_VERSION VERSION_EQUAL 1.0.3)
  string(APPEND disabled |${later_targets})
endif()
# The fallback is one scalar lane: Highway 1.0.3's emulated vectors give DBL_MAX as the minimum of
# infinite lanes.
target_compile_definitions(${target} PRIVATE "HWY_DISABLED_TARGETS=(${disabled})"
  HWY_BROKEN_EMU128=1)
