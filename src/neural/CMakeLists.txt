# The module that genrekit loads on first use. This directory is also a project of its own, which needs only
# LibTorch: cmake -S src/neural -B build/neural -DCMAKE_PREFIX_PATH=/path/to/libtorch
cmake_minimum_required(VERSION 4.4)
project(genrekit_neural LANGUAGES CXX)

# LibTorch's own CMake package asks for a CUDA compiler and for development files that are not needed here.
find_path(TORCH_INCLUDE_DIR ATen/core/Tensor.h)
find_library(TORCH_CPU_LIBRARY torch_cpu)
if(NOT TORCH_INCLUDE_DIR OR NOT TORCH_CPU_LIBRARY)
  if(PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "LibTorch was not found: install libtorch-dev, or set CMAKE_PREFIX_PATH")
  endif()
  message(WARNING "LibTorch was not found, so the neural methods are left out")
  return()
endif()
cmake_path(GET TORCH_CPU_LIBRARY PARENT_PATH torch_directory)
find_library(TORCH_C10_LIBRARY c10 PATHS ${torch_directory} NO_DEFAULT_PATH REQUIRED)
find_library(TORCH_CUDA_LIBRARY torch_cuda PATHS ${torch_directory} NO_DEFAULT_PATH)

add_library(genrekit_neural SHARED backend.cpp layers.cpp network.cpp whisper.cpp)
target_compile_features(genrekit_neural PUBLIC cxx_std_23)
target_include_directories(genrekit_neural PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/..>)
target_include_directories(genrekit_neural SYSTEM PRIVATE ${TORCH_INCLUDE_DIR})
target_link_libraries(genrekit_neural PRIVATE ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY})
if(TORCH_CUDA_LIBRARY)
  # Nothing names it: it registers its operators when it is loaded.
  target_link_libraries(genrekit_neural PRIVATE -Wl,--push-state,--no-as-needed ${TORCH_CUDA_LIBRARY} -Wl,--pop-state)
endif()
set_target_properties(genrekit_neural PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  UNITY_BUILD ON  # Parsing the headers of LibTorch takes most of the build time.
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON)
