# `cmake --install`: the headers, the packages, and whichever of the graph library and the programs
# have been built. Nothing in it names the source tree, the build or the prefix, except
# build_settings.hpp, which says where to look first for a compiler.

include(CMakePackageConfigHelpers)

# Not CMAKE_INSTALL_LIBDIR, which differs between systems: users put these on CMAKE_PREFIX_PATH.
set(package_directory lib/cmake/wavetile)
set(compat_directory lib/wavetile/compat)
set(packages "${PROJECT_BINARY_DIR}/packages")

install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}"
        REGEX "/graph/source$" EXCLUDE)
install(DIRECTORY "${PROJECT_BINARY_DIR}/generated/wavetile" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION "${CMAKE_INSTALL_DOCDIR}")

# _wavetile_export(<name> <target>...) installs <name>.cmake, which imports those targets.
function(_wavetile_export name)
  install(TARGETS ${ARGN} EXPORT ${name} ARCHIVE DESTINATION lib OPTIONAL)
  install(EXPORT ${name} NAMESPACE wavetile:: DESTINATION ${package_directory})
endfunction()

_wavetile_export(wavetile-targets wavetile)
if(TARGET wavetile_tune)
  _wavetile_export(wavetile-tune-targets wavetile_tune)
  _wavetile_export(wavetile-graph-targets
    wavetile_graph wavetile_hipdnn_frontend wavetile_cudnn_frontend)
endif()

configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/package/wavetile-config.cmake.in"
  "${packages}/wavetile-config.cmake" INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file("${packages}/wavetile-config-version.cmake"
  COMPATIBILITY SameMinorVersion)
install(FILES "${packages}/wavetile-config.cmake" "${packages}/wavetile-config-version.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/KernelSources.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/HipRuntime.cmake"
        DESTINATION ${package_directory})

# They shadow the real packages only for someone who asks for this directory.
if(TARGET wavetile_graph)
  foreach(package hipdnn_frontend cudnn_frontend)
    configure_file("${CMAKE_CURRENT_LIST_DIR}/package/compat-config.cmake.in"
                   "${packages}/${package}-config.cmake" @ONLY)
    install(FILES "${packages}/${package}-config.cmake" DESTINATION ${compat_directory}/${package})
  endforeach()
endif()

foreach(program conv_fwd_driver_offline conv_bwd_driver_offline conv_wrw_driver_offline
                gemm_driver_offline conv_fwd_driver_online wavetile-profiler)
  if(TARGET ${program})
    # So that they still find a runtime that is not on the loader's path.
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program} RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}" OPTIONAL)
  endif()
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME wavetile-${PROJECT_VERSION}-${WAVETILE_RESOLVED_BACKEND})
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
