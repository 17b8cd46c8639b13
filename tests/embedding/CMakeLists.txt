# These need the library alone, so that host/ can build them against a vendored copy too.
add_executable(print_digests print_digests.cpp)
target_link_libraries(print_digests PRIVATE verikern_probes)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(GTest REQUIRED)
  add_executable(test_embedding allocation_test.cpp float_state_test.cpp probes_test.cpp)
  target_link_libraries(test_embedding PRIVATE verikern_probes GTest::gtest_main)
  target_link_options(test_embedding PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
  add_test(NAME embedding COMMAND test_embedding --gtest_brief=1)
endif()
