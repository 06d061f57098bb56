# Needs only LibTorch, so it also builds on a GPU machine without genrekit's other dependencies:
#   cmake -S bench/neural -B build/neural -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH=/path/to/libtorch
cmake_minimum_required(VERSION 4.4)
project(neural_benchmark LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(../../src/neural neural)
endif()
add_executable(neural_benchmark benchmark.cpp)
target_link_libraries(neural_benchmark PRIVATE genrekit_neural)
