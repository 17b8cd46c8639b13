find_package(benchmark REQUIRED)

verikern_glob_sources(sources)
set(sweep_sources ${sources})
list(FILTER sources INCLUDE REGEX "_bench\\.cpp$")
list(REMOVE_ITEM sweep_sources ${sources})

add_executable(verikern_bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(verikern_bench PRIVATE verikern::verikern benchmark::benchmark_main)

add_executable(verikern_sweep EXCLUDE_FROM_ALL ${sweep_sources})
target_include_directories(verikern_sweep PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(verikern_sweep PRIVATE verikern::verikern)
