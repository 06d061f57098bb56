# Looks for every dependency before failing, so that one message lists all missing packages.
include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
set(linked_packages ${genrekit_packages})

genrekit_find_package(libcli11-dev CLI11)
genrekit_find_package(libcurl4-openssl-dev CURL)
genrekit_find_package(libeigen3-dev Eigen3 3.4)
genrekit_find_package(nlohmann-json3-dev nlohmann_json)
genrekit_find_modules(libcpp-httplib-dev httplib cpp-httplib)
if(GENREKIT_PYTHON)
  genrekit_find_package(python3-dev Python COMPONENTS Interpreter Development.Module)
endif()
if(GENREKIT_TESTS)
  genrekit_find_package(libbenchmark-dev benchmark)
  find_package(GTest QUIET)
  genrekit_record_package("libgtest-dev;libgmock-dev" "TARGET;GTest::gmock")
endif()
if(genrekit_missing)
  genrekit_format_missing_packages(remedy)
  message(FATAL_ERROR "${remedy}")
endif()
# server/ implements httplib::Stream and calls protected members of httplib::Server, which change between versions.
if(NOT httplib_VERSION MATCHES "^0\\.11\\.")
  message(FATAL_ERROR "genrekit needs cpp-httplib 0.11, as in Debian 12, but found ${httplib_VERSION}. "
    "Set PKG_CONFIG_PATH to an installation of 0.11.")
endif()

# Vector kernels are built for AVX-512, AVX2 and any x86-64, and chosen at run time.
target_compile_definitions(PkgConfig::highway INTERFACE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")

# Only oneTBB schedules parallel work, which keeps results independent of the thread count.
target_compile_definitions(Eigen3::Eigen INTERFACE EIGEN_DONT_PARALLELIZE)
