cmake_minimum_required(VERSION 4.4)
project(assign LANGUAGES C)

find_package(verikern 0.1 REQUIRED COMPONENTS assignment)
add_executable(assign assign.c)
target_link_libraries(assign PRIVATE verikern::verikern)
