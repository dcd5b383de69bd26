# With opforge installed by pip, and its `opforge` command on PATH:
#
#   cmake -S . -B build && cmake --build build && build/main

cmake_minimum_required(VERSION 3.20)
project(tiles_example CXX)

find_package(opforge 0.1 REQUIRED)

# This program holds the runtime and one op: no Python, and none of the built-in ops.
opforge_add_library(tiles SCHEMAS tiles.yaml)

add_executable(main main.cc)
target_link_libraries(main PRIVATE tiles)
