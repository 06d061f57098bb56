# The compiler requirement, and the compile and link options of every target.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  # Clang, which the fuzzers and ThreadSanitizer use, needs the standard library of GCC 16.
  execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET libgcc PARENT_PATH gcc_directory)
  add_compile_options(--gcc-install-dir=${gcc_directory})
  add_link_options(--gcc-install-dir=${gcc_directory})
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "genrekit needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
    "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler and configure with --fresh.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # The layers are also linked into the Python module.
# Designated initializers omit members on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno -fno-semantic-interposition)
add_compile_definitions(GENREKIT_VERSION="${PROJECT_VERSION}")

if(GENREKIT_SANITIZE)
  add_compile_options(-fsanitize=${GENREKIT_SANITIZE} -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${GENREKIT_SANITIZE})
else()
  # Packages must run where the system's libstdc++ is older than GCC 16's. The static copy's symbols stay
  # hidden, so that the system's C++ libraries keep using their own.
  add_link_options(-static-libstdc++ LINKER:--exclude-libs,ALL)
  # Its std::to_chars needs a bfloat16 conversion that libgcc_s lacks before GCC 13. Only that routine is linked
  # statically, so that the process has one unwinder.
  add_link_options(LINKER:--undefined=__extendbfsf2 -lgcc)
endif()

# Paths are hashed relative to the source directory, so a copy of it, such as pip's, reuses the objects.
find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

# Compiles the sources of each directory of a target as one translation unit. Parsing the standard headers and
# instantiating std::format would otherwise take most of the build time.
function(genrekit_enable_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GENREKIT_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    # Highway kernels include their own file once for each instruction set, so they are compiled alone.
    file(STRINGS ${source} highway_lines REGEX "HWY_TARGET_INCLUDE")
    if(NOT highway_lines)
      cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
      cmake_path(GET path PARENT_PATH directory)
      cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${directory} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
