cmake_minimum_required(VERSION 3.25)
project(genrekit VERSION 0.2.0 LANGUAGES CXX DESCRIPTION "Music genre classification for audio and MIDI")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # The layers are also linked into the Python module.
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno -fno-semantic-interposition)

include(CMakeDependentOption)
option(GENREKIT_NEURAL "Build the neural module if LibTorch is found" ON)
option(GENREKIT_PYTHON "Build the Python module" OFF)
option(GENREKIT_PRECOMPILE "Precompile common headers: quicker, but hides missing includes and defeats ccache" OFF)
cmake_dependent_option(GENREKIT_TESTS "Define the targets `tests` and `benchmarks`" ${PROJECT_IS_TOP_LEVEL}
  "NOT SKBUILD" OFF)

# Paths are hashed relative to the source, so a copy of it, such as pip's, reuses the objects.
find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

set(common_headers <algorithm> <cmath> <filesystem> <functional> <map> <numeric> <span> <variant> <fmt/core.h>)

# One library for each folder of src/, linked to the layers below it.
function(genrekit_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(genrekit_${name} STATIC ${sources})
  target_include_directories(genrekit_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  # Projects that link the installed libraries do not need these two, which are headers only.
  list(TRANSFORM ARGN REPLACE "^(Eigen3|nlohmann_json)::.+" "$<BUILD_INTERFACE:\\0>" OUTPUT_VARIABLE below)
  target_link_libraries(genrekit_${name} PUBLIC ${below})
  set_property(GLOBAL APPEND PROPERTY GENREKIT_LAYERS ${name})
  if(GENREKIT_PRECOMPILE)
    target_precompile_headers(genrekit_${name} PRIVATE ${common_headers})
  endif()
endfunction()

genrekit_layer(core fmt::fmt TBB::tbb PkgConfig::highway PkgConfig::xxhash PkgConfig::utf8proc ${CMAKE_DL_LIBS})
genrekit_layer(audio genrekit_core PkgConfig::ffmpeg)
genrekit_layer(midi genrekit_core)
genrekit_layer(learn genrekit_core Eigen3::Eigen)
genrekit_layer(collection genrekit_audio genrekit_midi SQLite::SQLite3 PkgConfig::taglib ${CSV_LIBRARY})
genrekit_layer(model genrekit_collection genrekit_learn PkgConfig::zstd nlohmann_json::nlohmann_json)
genrekit_layer(evaluate genrekit_model)
genrekit_layer(report genrekit_evaluate nlohmann_json::nlohmann_json)
genrekit_layer(app genrekit_report)
genrekit_layer(web genrekit_app PkgConfig::httplib)
include(cmake/assets.cmake)
include(cmake/models.cmake)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(genrekit ${cli_sources})
target_link_libraries(genrekit PRIVATE genrekit_web CLI11::CLI11)
set_source_files_properties(src/cli/command.cpp src/app/evaluate.cpp PROPERTIES
  COMPILE_DEFINITIONS GENREKIT_VERSION="${PROJECT_VERSION}")

# LibTorch and libcurl are slow to start, so the program loads them only when a method needs them.
if(GENREKIT_NEURAL)
  add_subdirectory(src/neural)
endif()
if(TARGET genrekit_neural)
  add_dependencies(genrekit genrekit_neural)
endif()
file(RELATIVE_PATH module_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/genrekit)
set_source_files_properties(src/core/neural_module.cpp PROPERTIES
  COMPILE_DEFINITIONS GENREKIT_MODULE_FOLDER="${module_folder}")
set_source_files_properties(src/model/encoder/http.cpp PROPERTIES INCLUDE_DIRECTORIES "${CURL_INCLUDE_DIRS}")

# The time goes in the layers below these, so full optimisation would only slow the build.
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES -O0)
  foreach(target genrekit genrekit_web genrekit_app genrekit_report genrekit_evaluate genrekit_model)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
endif()

if(GENREKIT_PYTHON)
  add_subdirectory(src/python)
endif()

# A wheel holds only what src/python installs.
if(NOT SKBUILD)
  include(cmake/install.cmake)
  include(cmake/debian.cmake)
endif()

if(GENREKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
