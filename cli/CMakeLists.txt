find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_library(VERIKERN_CSV_LIBRARY csv REQUIRED)
find_path(VERIKERN_CSV_INCLUDE_DIR csv.h REQUIRED)

# Only main.cpp, *_command.cpp and *_options.cpp include CLI11.
verikern_glob_sources(library_sources)
file(GLOB certify_sources CONFIGURE_DEPENDS certify/*.cpp)
file(GLOB command_sources CONFIGURE_DEPENDS main.cpp */*_command.cpp */*_options.cpp)
list(REMOVE_ITEM library_sources ${certify_sources} ${command_sources})
list(REMOVE_ITEM command_sources ${certify_sources})

# Readers, writers and reports, which tests and fuzzers link too. -O2 is for reading large files.
add_library(verikern_cli STATIC ${library_sources})
target_compile_options(verikern_cli PRIVATE $<$<CONFIG:Release>:-O2>)
target_include_directories(verikern_cli PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(verikern_cli SYSTEM PRIVATE ${VERIKERN_CSV_INCLUDE_DIR})
target_link_libraries(verikern_cli
  PUBLIC verikern::verikern nlohmann_json::nlohmann_json
  PRIVATE ${VERIKERN_CSV_LIBRARY})

add_executable(verikern_command ${command_sources})
include(core/platform.cmake)
set_target_properties(verikern_command PROPERTIES OUTPUT_NAME verikern)
target_link_libraries(verikern_command PRIVATE verikern_cli CLI11::CLI11)
if(VERIKERN_CHECKING)
  target_link_libraries(verikern_cli PUBLIC verikern_routed)
  target_sources(verikern_command PRIVATE ${certify_sources})
  target_link_libraries(verikern_command PRIVATE verikern_oracle verikern_metadata)
endif()

# GCC spends seconds in each translation unit on std::format, CLI11 and nlohmann-json, so batches
# are faster even after an edit.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(VERIKERN_UNITY_BUILD ON)
endif()
verikern_batch_sources(verikern_cli input "^(core|table)/" output .)
verikern_batch_sources(verikern_command all .)
verikern_precompile_unbatched(verikern_cli
  <expected> <format> <ranges> <boost/multiprecision/cpp_int.hpp> <nlohmann/json.hpp>)
verikern_precompile_unbatched(verikern_command
  <expected> <format> <print> <CLI/CLI.hpp> <nlohmann/json.hpp>)

# The commands `certify` and `replay` alone, so that scripts/run need not compile the others first.
if(VERIKERN_CHECKING)
  file(GLOB core_sources CONFIGURE_DEPENDS core/*.cpp)
  add_executable(verikern_certify EXCLUDE_FROM_ALL main.cpp ${core_sources} ${certify_sources}
    report/aligned_table.cpp report/html.cpp report/json.cpp)
  target_link_libraries(verikern_certify PRIVATE verikern_oracle verikern_metadata CLI11::CLI11)
  verikern_batch_sources(verikern_certify all .)
endif()

if(VERIKERN_INSTALL)
  install(TARGETS verikern_command)
endif()
