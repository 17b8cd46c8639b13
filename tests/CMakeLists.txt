find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(verikern_test_main STATIC main.cpp)
target_link_libraries(verikern_test_main PUBLIC verikern_harness GTest::gmock)
target_compile_options(verikern_test_main PUBLIC -O0)  # halves the time to compile
verikern_precompile(verikern_test_main <gmock/gmock.h> <format> <boost/multiprecision/gmp.hpp>)

# Each directory with *_test.cpp files makes one program, test_<directory>, from all its .cpp files.
file(GLOB test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE directories)
list(REMOVE_DUPLICATES directories)
list(REMOVE_ITEM directories embedding)  # which has a CMakeLists.txt of its own
foreach(directory IN LISTS directories)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(test_${directory} ${sources})
  verikern_batch_sources(test_${directory} all .)
  target_link_libraries(test_${directory} PRIVATE verikern_oracle verikern_test_main)
  target_precompile_headers(test_${directory} REUSE_FROM verikern_test_main)
  if(TARGET verikern_cli)
    target_link_libraries(test_${directory} PRIVATE verikern_cli)
  endif()
  add_test(NAME ${directory} COMMAND test_${directory} --gtest_brief=1
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# These call untrusted code directly, because no answer shows whether it is accurate.
target_include_directories(test_linalg PRIVATE ${PROJECT_SOURCE_DIR}/fast)
target_link_libraries(test_claims PRIVATE rapidcheck)
target_compile_definitions(test_claims PRIVATE VERIKERN_FIXTURES="${PROJECT_SOURCE_DIR}/fixtures")

# For the tests of `verikern certify --library`.
add_library(verikern_broken MODULE harness/broken_library.c)
target_link_libraries(verikern_broken PRIVATE verikern::shared ${CMAKE_DL_LIBS})
target_link_options(verikern_broken PRIVATE LINKER:--no-as-needed)
