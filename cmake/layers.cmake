# Defines the static library genrekit_<name> from src/<name>. ABOVE lists the layers that it may include, with
# those below them, and LIBRARIES its private third-party dependencies.
function(genrekit_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ABOVE;LIBRARIES")
  set(target genrekit_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp src/${name}/*.hpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${target} STATIC ${sources})
  genrekit_enable_unity(${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  # Projects that link the installed libraries do not need the header-only dependencies.
  list(TRANSFORM arg_LIBRARIES REPLACE "^(Eigen3|nlohmann_json)::.+" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  if(name IN_LIST GENREKIT_UNOPTIMIZED_LAYERS)
    target_compile_options(${target} PRIVATE -O0)
  endif()

  set(allowed_layers ${name})
  foreach(layer IN LISTS arg_ABOVE)
    target_link_libraries(${target} PUBLIC genrekit_${layer})
    get_target_property(lower_layers genrekit_${layer} ALLOWED_LAYERS)
    list(APPEND allowed_layers ${lower_layers})
  endforeach()
  list(REMOVE_DUPLICATES allowed_layers)
  set_target_properties(${target} PROPERTIES ALLOWED_LAYERS "${allowed_layers}")
  set_property(GLOBAL APPEND PROPERTY GENREKIT_LAYERS ${name})

  set(stamp ${PROJECT_BINARY_DIR}/generated/${name}.includes_checked)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DLAYER_DIRECTORY=${PROJECT_SOURCE_DIR}/src/${name} "-DALLOWED_LAYERS=${allowed_layers}"
      -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${sources} ${script} COMMENT "Checking the includes of src/${name}" VERBATIM)
  set_property(TARGET ${target} APPEND PROPERTY SOURCES ${stamp})
endfunction()
