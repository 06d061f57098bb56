# `cpack --preset release` makes a .deb of each component. dpkg-shlibdeps finds the libraries that they link.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The genrekit authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_COMPONENTS_ALL program development)
set(same_program "genrekit (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME genrekit)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The program, with its bundled models and its manual.")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libgenrekit-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "Headers, static libraries and the CMake package.")
list(JOIN linked_packages ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS)
string(PREPEND CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "${same_program}, ")

if(TARGET genrekit_neural)
  list(APPEND CPACK_COMPONENTS_ALL neural)
  set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS genrekit-neural)
  set(CPACK_DEBIAN_NEURAL_PACKAGE_NAME genrekit-neural)
  set(CPACK_DEBIAN_NEURAL_DESCRIPTION "The module that runs the neural methods on LibTorch.")
  set(CPACK_DEBIAN_NEURAL_PACKAGE_DEPENDS "${same_program}")
  # libcurl fetches a pretrained encoder, and is loaded only then. The reference BLAS is slow.
  set(CPACK_DEBIAN_NEURAL_PACKAGE_RECOMMENDS "libcurl4, ca-certificates, libopenblas0-openmp")
endif()
include(CPack)
