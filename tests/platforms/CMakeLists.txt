# The programs that scripts/check-platforms runs on each system, to compare their answers.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} replay/*.cpp)
foreach(family IN LISTS omitted_families)
  list(REMOVE_ITEM sources replay/${family}.cpp)
endforeach()
add_executable(replay_fixtures ${sources})
target_link_libraries(replay_fixtures PRIVATE verikern::shared)

if(CMAKE_CROSSCOMPILING AND NOT VERIKERN_CHECKING AND NOT omitted_families)
  add_subdirectory(../../fuzz/c_abi probes)
  add_subdirectory(../embedding embedding)
endif()
