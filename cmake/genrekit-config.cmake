# Read by find_package(genrekit). Defines genrekit::genrekit.
include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
if(genrekit_missing)
  genrekit_format_missing_packages(genrekit_NOT_FOUND_MESSAGE)
  set(genrekit_FOUND FALSE)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/genrekit-targets.cmake)

# genrekit::neural, if the neural module is installed.
include(${CMAKE_CURRENT_LIST_DIR}/genrekit-neural.cmake OPTIONAL)
