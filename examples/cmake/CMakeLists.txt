# CC=clang-22 CXX=clang++-22 cmake -B build -DCMAKE_PREFIX_PATH=$HOME/lanework
# cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(norms C CXX)

set(LANEWORK_ARCHITECTURES "sm_90;gfx90a" CACHE STRING "The GPUs to compile for")
find_package(Lanework REQUIRED)
add_compile_options(-Wall -Werror)

add_library(vectors STATIC square.c norm.c)
target_link_libraries(vectors PUBLIC Lanework::offload)

add_executable(norms main.cpp)
target_link_libraries(norms PRIVATE vectors)

enable_testing()
lanework_add_test(NAME norms OPTIONS --seed 7 COMMAND norms 1000)
