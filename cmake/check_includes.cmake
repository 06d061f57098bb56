# Fails if a file under LAYER_DIRECTORY includes a project header from a layer outside ALLOWED_LAYERS.
cmake_minimum_required(VERSION 4.4)

file(GLOB_RECURSE sources ${LAYER_DIRECTORY}/*.cpp ${LAYER_DIRECTORY}/*.hpp)
foreach(source IN LISTS sources)
  file(STRINGS ${source} includes REGEX "^#include \"[^\"]+/")
  foreach(line IN LISTS includes)
    string(REGEX MATCH "\"([^/]+)/[^\"]*\"" header "${line}")
    if(NOT CMAKE_MATCH_1 IN_LIST ALLOWED_LAYERS)
      list(JOIN ALLOWED_LAYERS ", " names)
      message(SEND_ERROR "${source} includes ${header}, but its layer may include only: ${names}")
    endif()
  endforeach()
endforeach()
