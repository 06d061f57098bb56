# Three components: `program`, `neural` and `development`.
include(CMakePackageConfigHelpers)
set(data ${CMAKE_INSTALL_DATADIR})
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/genrekit)

# The program writes its own man page and completion.
set(manuals ${PROJECT_BINARY_DIR}/manuals)
file(MAKE_DIRECTORY ${manuals})
add_custom_command(OUTPUT ${manuals}/genrekit.1.gz ${manuals}/genrekit ${manuals}/_genrekit ${manuals}/genrekit.fish
  COMMAND genrekit --generate man > genrekit.1
  COMMAND gzip -9nf genrekit.1
  COMMAND genrekit --generate bash > genrekit
  COMMAND genrekit --generate zsh > _genrekit
  COMMAND genrekit --generate fish > genrekit.fish
  WORKING_DIRECTORY ${manuals}
  DEPENDS $<TARGET_FILE:genrekit>)
add_custom_target(documents ALL DEPENDS ${manuals}/genrekit.1.gz)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS genrekit)
install(FILES ${manuals}/genrekit.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manuals}/genrekit DESTINATION ${data}/bash-completion/completions)
install(FILES ${manuals}/genrekit.fish DESTINATION ${data}/fish/vendor_completions.d)
# Debian's zsh reads vendor-completions under /usr, and site-functions only under /usr/local.
install(CODE "
  set(zsh_directory site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"/usr/?$\" AND EXISTS /etc/debian_version)
    set(zsh_directory vendor-completions)
  endif()
  file(INSTALL \"${manuals}/_genrekit\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${data}/zsh/\${zsh_directory}\")")
install(FILES README.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs models TYPE DOC PATTERN *.model EXCLUDE)

if(TARGET genrekit_neural)
  set_target_properties(genrekit_neural PROPERTIES EXPORT_NAME neural)
  install(TARGETS genrekit_neural EXPORT genrekit-neural DESTINATION ${CMAKE_INSTALL_LIBDIR}/genrekit
    COMPONENT neural)
  install(EXPORT genrekit-neural NAMESPACE genrekit:: DESTINATION ${package_directory} COMPONENT neural)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
# The public headers declare only the `api` layer. The layers below it are exported as its link dependencies.
get_target_property(layers genrekit_api ALLOWED_LAYERS)
foreach(layer IN LISTS layers)
  set_target_properties(genrekit_${layer} PROPERTIES EXPORT_NAME detail_${layer})
  install(TARGETS genrekit_${layer} EXPORT genrekit-targets ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/genrekit
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
set_target_properties(genrekit_api PROPERTIES EXPORT_NAME genrekit)
target_compile_features(genrekit_api INTERFACE $<INSTALL_INTERFACE:cxx_std_23>)
install(DIRECTORY src/api/genrekit TYPE INCLUDE)
install(EXPORT genrekit-targets NAMESPACE genrekit:: DESTINATION ${package_directory})
write_basic_package_version_file(genrekit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/genrekit-config.cmake cmake/libraries.cmake ${PROJECT_BINARY_DIR}/genrekit-config-version.cmake
  DESTINATION ${package_directory})
