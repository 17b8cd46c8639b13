cmake_minimum_required(VERSION 4.4)
project(verikern VERSION 0.1.0 LANGUAGES C CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "verikern needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Name another compiler in CXX and CC, and configure afresh.")
endif()

set(VERIKERN_FAMILIES all CACHE STRING
  "The kernel families to build: all, or some of sums, assignment, decision, random, cluster, lcd")
set(VERIKERN_PREFIX "" CACHE STRING "Put before every symbol and target, so that copies can meet")
option(VERIKERN_SHARED "Build the shared library as well" ${PROJECT_IS_TOP_LEVEL})
option(VERIKERN_INSTALL "Install the libraries, headers and package files" ${PROJECT_IS_TOP_LEVEL})
option(VERIKERN_CHECKED "For tests: compile in assertions and fault injection" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(target ${VERIKERN_PREFIX}verikern)
include(cmake/Families.cmake)
add_library(${target} STATIC ${sources})
add_library(${target}::verikern ALIAS ${target})
target_compile_features(${target} PUBLIC cxx_std_23)
target_include_directories(${target}
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
set_target_properties(${target} PROPERTIES
  EXPORT_NAME verikern
  VERIKERN_OMITTED_FAMILIES "${omitted_families}"
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  INTERPROCEDURAL_OPTIMIZATION OFF
  CXX_SCAN_FOR_MODULES OFF
  UNITY_BUILD OFF)
# These follow the host's flags, so they win: error-free steps need each operation rounded alone.
target_compile_options(${target} PRIVATE
  $<$<CONFIG:Release>:-O2> -fno-fast-math -fno-math-errno -ffp-contract=off -fno-lto)

if(VERIKERN_CHECKED)
  target_compile_definitions(${target} PRIVATE VERIKERN_CHECKED)
  target_compile_options(${target} PRIVATE -O1)
endif()

include(cmake/Platform.cmake)
include(cmake/Highway.cmake)
include(cmake/Dependencies.cmake)
include(cmake/BuildInfo.cmake)
if(VERIKERN_PREFIX)
  include(cmake/Prefix.cmake)
endif()
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND NOT EMSCRIPTEN)
  include(cmake/Seal.cmake)
endif()
if(VERIKERN_SHARED)
  include(cmake/Shared.cmake)
endif()
if(VERIKERN_INSTALL)
  include(cmake/Install.cmake)
endif()
