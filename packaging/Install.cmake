# The relocatable package: headers, static libraries, the program, and what find_package needs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/isokern")
function(isokern_install_part part)
  install(TARGETS ${ARGN} EXPORT isokern-${part} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT isokern-${part} NAMESPACE isokern:: DESTINATION "${package_folder}")
endfunction()

set_target_properties(isokern_backend PROPERTIES EXPORT_NAME detail_backend)
set_target_properties(isokern_headers PROPERTIES EXPORT_NAME detail_headers)
isokern_install_part(core isokern isokern_backend isokern_headers)
set(components "")
foreach(part io mpi jobs)
  if(TARGET isokern_${part})
    set_target_properties(isokern_${part} PROPERTIES EXPORT_NAME ${part})
    isokern_install_part(${part} isokern_${part})
    list(APPEND components ${part})
  endif()
endforeach()

install(DIRECTORY backends/include/ core/include/ io/include/ jobs/include/
  "${PROJECT_BINARY_DIR}/backends/include/"
  TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(ISOKERN_BUILD_PROGRAMS)
  install(TARGETS isokern-cli)
endif()

# Nobody else has a Kokkos that was built here, so it goes along, in a folder of its own.
set(kokkos_folder "${CMAKE_INSTALL_LIBDIR}/isokern/kokkos")
if(isokern_built_kokkos)
  install(DIRECTORY "${isokern_built_kokkos}/" DESTINATION "${kokkos_folder}" USE_SOURCE_PERMISSIONS)
  set(kokkos_hint "\${PACKAGE_PREFIX_DIR}/${kokkos_folder}")
else()
  set(kokkos_hint "${Kokkos_DIR};${KokkosKernels_DIR}")
endif()

configure_package_config_file(packaging/isokernConfig.cmake.in isokernConfig.cmake
  INSTALL_DESTINATION "${package_folder}")
# A program that asks for an earlier release gets this one; CHANGELOG.md has the few upgrade steps.
write_basic_package_version_file(isokernConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/isokernConfig.cmake"
  "${PROJECT_BINARY_DIR}/isokernConfigVersion.cmake" cmake/FindLibrary.cmake
  DESTINATION "${package_folder}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "isokern-${PROJECT_VERSION}-${isokern_backend_folder}")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
