# The relocatable package: headers, static libraries, the program, and what find_package needs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(targets isokern isokern_backend isokern_headers)
set(components "")
foreach(part io mpi)
  if(TARGET isokern_${part})
    list(APPEND targets isokern_${part})
    list(APPEND components ${part})
  endif()
endforeach()
foreach(target ${targets})
  string(REPLACE "isokern_" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
endforeach()

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/isokern")
install(TARGETS ${targets} EXPORT isokern INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT isokern NAMESPACE isokern:: FILE isokernTargets.cmake DESTINATION "${package_folder}")
install(DIRECTORY core/include/ backends/include/ "${PROJECT_BINARY_DIR}/backends/include/"
  TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(ISOKERN_BUILD_PROGRAMS)
  install(TARGETS isokern-cli)
endif()

# Nobody else has a Kokkos that was built here, so it goes along, in a folder of its own.
set(kokkos_folder "${CMAKE_INSTALL_LIBDIR}/isokern/kokkos")
if(isokern_built_kokkos)
  install(DIRECTORY "${isokern_built_kokkos}/" DESTINATION "${kokkos_folder}" USE_SOURCE_PERMISSIONS)
  foreach(package kokkos kokkos-kernels)
    install(FILES "${ISOKERN_DEPS_DIR}/source/${package}/LICENSE" DESTINATION "${kokkos_folder}"
      RENAME LICENSE.${package})
  endforeach()
  set(kokkos_hint "\${PACKAGE_PREFIX_DIR}/${kokkos_folder}")
else()
  set(kokkos_hint "${Kokkos_DIR};${KokkosKernels_DIR}")
endif()

configure_package_config_file(packaging/isokernConfig.cmake.in isokernConfig.cmake
  INSTALL_DESTINATION "${package_folder}")
# A program written for one release works with every later one.
write_basic_package_version_file(isokernConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/isokernConfig.cmake"
  "${PROJECT_BINARY_DIR}/isokernConfigVersion.cmake" backends/setup/Cfitsio.cmake
  DESTINATION "${package_folder}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "isokern-${PROJECT_VERSION}-${isokern_backend_folder}")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
