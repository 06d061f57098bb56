# The target `python` creates an importable package in python/genrekit of the build directory.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "nanobind was not found: run `${Python_EXECUTABLE} -m pip install nanobind`, "
    "or name another Python with -DPython_EXECUTABLE")
endif()
set(package ${PROJECT_BINARY_DIR}/python/genrekit)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE ${sources}
  neural/channel.cpp neural/connection.cpp neural/remote_module.cpp)
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
genrekit_enable_unity(_native)
target_link_libraries(_native PRIVATE genrekit_report TBB::tbb)
if(python IN_LIST GENREKIT_UNOPTIMIZED_LAYERS)
  target_compile_options(_native PRIVATE -O0)
endif()

add_executable(genrekit-neural-host neural/channel.cpp neural/host.cpp)
target_link_libraries(genrekit-neural-host PRIVATE genrekit_core)
set_target_properties(_native genrekit-neural-host PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package} RUNTIME_OUTPUT_DIRECTORY ${package})

file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/genrekit genrekit/*.py* genrekit/py.typed)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/genrekit/${file} ${package}/${file} SYMBOLIC)
endforeach()
add_custom_target(python DEPENDS _native genrekit-neural-host genrekit)
if(TARGET genrekit_neural)
  file(CREATE_LINK ../../libgenrekit_neural.so ${package}/libgenrekit_neural.so SYMBOLIC)
endif()

if(SKBUILD)
  install(TARGETS _native genrekit-neural-host DESTINATION genrekit COMPONENT python)
  install(TARGETS genrekit DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  if(TARGET genrekit_neural)
    # One copy for the host process and one for the CLI, because no fixed path leads from bin/ to site-packages.
    install(TARGETS genrekit_neural DESTINATION genrekit COMPONENT python)
    install(TARGETS genrekit_neural DESTINATION ${SKBUILD_DATA_DIR}/${CMAKE_INSTALL_LIBDIR}/genrekit COMPONENT python)
  endif()
endif()
