# kv makes 2,000,000 objects. kvs has libgc linked in, and cannot be traced.
cmake_minimum_required(VERSION 3.20)
project(kv C)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_library(util STATIC util.c)
add_executable(kv kv.c)
target_link_libraries(kv util gc)
add_executable(kvs kv.c)
target_link_libraries(kvs util libgc.a pthread)
