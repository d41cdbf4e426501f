# Looks at the installed Kokkos from a folder of its own: imported targets are local to a folder,
# so an installation that does not serve leaves nothing behind. Sets installed_kokkos_lacks.
find_package(Kokkos CONFIG QUIET OPTIONAL_COMPONENTS separable_compilation)
if(Kokkos_FOUND AND TARGET Kokkos::kokkos)
  isokern_kokkos_lacks(lacks "${Kokkos_VERSION}" "${Kokkos_DEVICES}")
  find_file(kernels NAMES KokkosKernelsConfig.cmake NO_CACHE
    HINTS ${KokkosKernels_DIR} ${KokkosKernels_ROOT} $ENV{KokkosKernels_ROOT}
          ${CMAKE_PREFIX_PATH} "${Kokkos_DIR}/../../.." ENV CMAKE_PREFIX_PATH
    PATHS ${CMAKE_SYSTEM_PREFIX_PATH}
    PATH_SUFFIXES lib/cmake/KokkosKernels lib64/cmake/KokkosKernels
                  lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/KokkosKernels)
  if(NOT lacks AND NOT kernels)
    set(lacks "has no Kokkos Kernels beside it")
  endif()
  if(lacks)
    set(lacks "the Kokkos in ${Kokkos_DIR} ${lacks}")
  endif()
else()
  set(lacks "no installed Kokkos was found")
endif()
set(installed_kokkos_lacks "${lacks}" PARENT_SCOPE)
