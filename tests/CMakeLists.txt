# One test program for each layer. Tests are not optimised: compiling them is what takes the time.
include(GoogleTest)
add_compile_options(-O0)
add_custom_target(tests)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
genrekit_enable_unity(test_support)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC GENREKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC genrekit_core GTest::gtest_main GTest::gmock nlohmann_json::nlohmann_json
  PkgConfig::ffmpeg PkgConfig::highway PkgConfig::zstd SQLite3::SQLite3 TBB::tbb)

get_property(layers GLOBAL PROPERTY GENREKIT_LAYERS)
foreach(layer IN LISTS layers ITEMS neural threads)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_tests EXCLUDE_FROM_ALL ${sources})
    genrekit_enable_unity(${layer}_tests)
    target_link_libraries(${layer}_tests PRIVATE test_support $<TARGET_NAME_IF_EXISTS:genrekit_${layer}>)
    gtest_discover_tests(${layer}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
    add_dependencies(tests ${layer}_tests)
  endif()
endforeach()

# The command line is tested by running the program.
target_sources(threads_tests PRIVATE cli/program.cpp cli/audio_collection.cpp)
foreach(target cli_tests threads_tests)
  target_compile_definitions(${target} PRIVATE GENREKIT_PROGRAM="$<TARGET_FILE:genrekit>")
  add_dependencies(${target} genrekit)
endforeach()

if(GENREKIT_SANITIZE STREQUAL thread)
  # oneTBB's templates are inlined here and left unchecked, like the rest of it.
  set_source_files_properties(../src/core/parallel.cpp DIRECTORY .. PROPERTIES
    COMPILE_OPTIONS "-O2;-fno-sanitize=thread" COMPILE_DEFINITIONS GENREKIT_SANITIZE_THREADS)
endif()

# The neural methods span the layers up to model/. Their tests lie beside the module, as the program does.
target_link_libraries(neural_tests PRIVATE genrekit_model)
set_target_properties(neural_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
if(TARGET genrekit_neural)
  add_dependencies(neural_tests genrekit_neural)
  set_property(SOURCE support/neural.cpp PROPERTY COMPILE_DEFINITIONS GENREKIT_HAS_NEURAL)
endif()

add_subdirectory(fuzz)
