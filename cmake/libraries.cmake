# Finds what the libraries link to, for the build and for find_package(genrekit). It records the Debian package of
# each in `genrekit_packages`, and of each that is absent in `genrekit_missing`.
set(genrekit_packages "")
set(genrekit_missing "")

macro(genrekit_record_package debian_package found)
  list(APPEND genrekit_packages ${debian_package})
  if(NOT (${found}))
    list(APPEND genrekit_missing ${debian_package})
  endif()
endmacro()

macro(genrekit_find_package debian_package name)
  find_package(${name} ${ARGN} QUIET)
  genrekit_record_package(${debian_package} ${name}_FOUND)
endmacro()

# Defines the target PkgConfig::<name>.
macro(genrekit_find_modules debian_packages name)
  if(PkgConfig_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${ARGN})
  endif()
  genrekit_record_package("${debian_packages}" ${name}_FOUND)
endmacro()

function(genrekit_format_missing_packages result)
  list(JOIN genrekit_missing " " names)
  set(${result} "genrekit needs libraries that were not found. On Debian:\n  sudo apt-get install ${names}\n"
    PARENT_SCOPE)
endfunction()

genrekit_find_package(pkgconf PkgConfig)
genrekit_find_package(libsqlite3-dev SQLite3)
genrekit_find_package(libtbb-dev TBB)
genrekit_find_modules("libavformat-dev;libavcodec-dev;libswresample-dev" ffmpeg
  libavformat libavcodec libavutil libswresample)
genrekit_find_modules(libhwy-dev highway libhwy)
genrekit_find_modules(libtag1-dev taglib taglib)
genrekit_find_modules(libutf8proc-dev utf8proc libutf8proc)
genrekit_find_modules(libxxhash-dev xxhash libxxhash)
genrekit_find_modules(libzstd-dev zstd libzstd)
find_library(CSV_LIBRARY csv)
genrekit_record_package(libcsv-dev CSV_LIBRARY)
