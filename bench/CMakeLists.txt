# kernels/<layer>_<subject>.cpp times one layer in memory, for the scripts here to compare with a peer.
add_custom_target(benchmarks)

file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  string(REGEX MATCH "^[a-z]+" layer ${name})
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE genrekit_${layer} benchmark::benchmark)
  add_dependencies(benchmarks ${name})
endforeach()

if(TARGET genrekit_neural)
  add_subdirectory(neural EXCLUDE_FROM_ALL)
endif()
