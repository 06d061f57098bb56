# Each file in targets/ is a program. With GENREKIT_FUZZ libFuzzer drives it; otherwise replay.cpp does, as a test.
option(GENREKIT_FUZZ "Link the fuzz targets to libFuzzer" OFF)
add_custom_target(fuzzers)
add_dependencies(tests fuzzers)

add_library(fuzz_libfuzzer OBJECT EXCLUDE_FROM_ALL libfuzzer.cpp)
add_library(fuzz_replay OBJECT EXCLUDE_FROM_ALL replay.cpp)
target_link_libraries(fuzz_libfuzzer PUBLIC test_support)
target_link_libraries(fuzz_replay PUBLIC test_support)
target_link_options(fuzz_libfuzzer INTERFACE -fsanitize=fuzzer)

file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
foreach(source IN LISTS sources)
  # The file's name starts with the highest layer that it needs.
  get_filename_component(name ${source} NAME_WE)
  string(REGEX MATCH "^[a-z]+" layer ${name})
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(fuzz_${name} PRIVATE
    genrekit_${layer} $<IF:$<BOOL:${GENREKIT_FUZZ}>,fuzz_libfuzzer,fuzz_replay>)
  add_dependencies(fuzzers fuzz_${name})
  add_test(NAME Fuzz.${name} COMMAND fuzz_${name})
endforeach()
add_dependencies(fuzzers fuzz_libfuzzer)

# Analysing audio and fitting are linked in, but no fuzzed byte reaches them, and they are slow to instrument.
if(GENREKIT_FUZZ)
  set(src ${PROJECT_SOURCE_DIR}/src)
  file(GLOB unreached ${src}/audio/auto/*.cpp ${src}/audio/descriptors/*.cpp ${src}/learn/clustering/*.cpp
    ${src}/learn/blend/cholesky.cpp ${src}/learn/transforms/decompose.cpp)
  set_source_files_properties(${unreached} DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES
    COMPILE_OPTIONS "-O0;-fno-sanitize=all")
endif()
