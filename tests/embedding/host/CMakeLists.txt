# Someone else's project, which vendors the library and builds it with flags of its own.
cmake_minimum_required(VERSION 3.25)
project(host LANGUAGES C CXX)
set(CHECKOUT "" CACHE PATH "The repository, for the tests' sources")

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(verikern GIT_REPOSITORY ${GIT_URL} GIT_TAG main SOURCE_SUBDIR fast)
  FetchContent_MakeAvailable(verikern)
  set(vendored ${verikern_SOURCE_DIR}/fast)
else()
  add_subdirectory(fast)
  set(vendored fast)
endif()
get_property(targets DIRECTORY ${vendored} PROPERTY BUILDSYSTEM_TARGETS)
file(WRITE ${PROJECT_BINARY_DIR}/vendored_targets.txt "${targets}")
set(library ${VERIKERN_PREFIX}verikern::verikern)

add_subdirectory(${CHECKOUT}/fuzz/c_abi probes)
add_subdirectory(${CHECKOUT}/tests/embedding tests)
target_sources(print_digests PRIVATE rival_inlines.cpp)

add_executable(assign ${CHECKOUT}/examples/c/assign.c)
target_link_libraries(assign PRIVATE ${library})

# A program that holds both the vendored copy and an installed one.
if(VERIKERN_PREFIX)
  find_package(verikern REQUIRED)
  add_library(installed_user OBJECT report_flags.cpp)
  target_link_libraries(installed_user PRIVATE verikern::verikern)
  add_executable(two_copies report_flags.cpp)
  target_link_libraries(two_copies PRIVATE ${library} installed_user)
  target_compile_definitions(two_copies PRIVATE WITH_MAIN)
endif()
