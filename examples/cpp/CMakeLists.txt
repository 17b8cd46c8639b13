cmake_minimum_required(VERSION 4.4)
project(sum LANGUAGES CXX)

find_package(verikern 0.1 REQUIRED COMPONENTS sums)
add_executable(sum sum.cpp)
target_link_libraries(sum PRIVATE verikern::shared)
