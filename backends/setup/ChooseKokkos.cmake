# Provides Kokkos::kokkos and Kokkos::kokkoskernels for ISOKERN_BACKEND: a parent project's
# targets, else an installed Kokkos, else one built from the distribution's source package.

if(NOT ISOKERN_BACKEND MATCHES "^(CUDA|OpenMP|Serial)$")
  message(FATAL_ERROR "ISOKERN_BACKEND is \"${ISOKERN_BACKEND}\"; expected CUDA, OpenMP or Serial.")
endif()
string(TOLOWER "${ISOKERN_BACKEND}" isokern_backend_folder)

# Each backend defines isokern_check_compilers(<name of the Kokkos build> <its architecture>).
include("${PROJECT_SOURCE_DIR}/backends/${isokern_backend_folder}/backend.cmake")

function(isokern_kokkos_lacks result version devices)
  string(TOUPPER "${ISOKERN_BACKEND}" wanted)
  set(lacks "")
  if(version AND version VERSION_LESS 3.4.1)
    set(lacks "is version ${version}, older than 3.4.01")
  elseif(NOT wanted IN_LIST devices OR NOT "SERIAL" IN_LIST devices)
    list(JOIN devices ", " offered)
    set(lacks "offers ${offered}, and needs ${wanted} with SERIAL as the reference")
  endif()
  set(${result} "${lacks}" PARENT_SCOPE)
endfunction()

function(isokern_build_kokkos)
  isokern_check_compilers(name architecture)
  find_program(apt_get apt-get NO_CACHE)
  if(NOT apt_get)
    message(FATAL_ERROR "Kokkos is built for you only on Debian and Ubuntu. Install Kokkos (with "
      "${ISOKERN_BACKEND} and Serial) and Kokkos Kernels, then add them to CMAKE_PREFIX_PATH.")
  endif()
  set(prefix "${ISOKERN_DEPS_DIR}/${name}")
  execute_process(RESULT_VARIABLE failed COMMAND
    "${CMAKE_COMMAND}" -E env "CXX=${CMAKE_CXX_COMPILER}" "CMAKE_COMMAND=${CMAKE_COMMAND}"
    "${PROJECT_SOURCE_DIR}/backends/setup/build-kokkos.sh" ${ISOKERN_BACKEND} "${prefix}"
    ${architecture})
  if(failed)
    message(FATAL_ERROR "Kokkos could not be built (see above). Running again resumes the build.")
  endif()
  set(isokern_built_kokkos "${prefix}" PARENT_SCOPE)
  set(Kokkos_DIR "${prefix}/lib/cmake/Kokkos" CACHE PATH "" FORCE)
  set(KokkosKernels_DIR "${prefix}/lib/cmake/KokkosKernels" CACHE PATH "" FORCE)
endfunction()

if(TARGET Kokkos::kokkos)
  # A Kokkos added with add_subdirectory keeps its list of devices to itself.
  set(devices ${Kokkos_DEVICES})
  foreach(device CUDA OPENMP SERIAL)
    if(Kokkos_ENABLE_${device})
      list(APPEND devices ${device})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES devices)
  isokern_kokkos_lacks(lacks "${Kokkos_VERSION}" "${devices}")
  if(lacks)
    message(FATAL_ERROR "Cannot build for ${ISOKERN_BACKEND}: the parent project's Kokkos ${lacks}.")
  endif()
else()
  # Our own build is chosen afresh each time, because the backend may have changed.
  cmake_path(IS_PREFIX ISOKERN_DEPS_DIR "${Kokkos_DIR}" was_built_here)
  if(was_built_here)
    unset(Kokkos_DIR CACHE)
    unset(KokkosKernels_DIR CACHE)
  endif()
  if(Kokkos_DIR OR Kokkos_ROOT OR DEFINED ENV{Kokkos_ROOT})
    set(kokkos_was_named TRUE)
  endif()
  add_subdirectory("${CMAKE_CURRENT_LIST_DIR}/probe" "${PROJECT_BINARY_DIR}/kokkos-probe")
  if(installed_kokkos_lacks)
    if(kokkos_was_named OR NOT ISOKERN_BUILD_KOKKOS)
      message(FATAL_ERROR "Cannot build for ${ISOKERN_BACKEND}: ${installed_kokkos_lacks}. "
        "Point Kokkos_ROOT and KokkosKernels_ROOT at an installation that serves.")
    endif()
    message(STATUS "isokern: ${installed_kokkos_lacks}; using a build in ${ISOKERN_DEPS_DIR}")
    isokern_build_kokkos()
  endif()
  find_package(Kokkos CONFIG REQUIRED)
endif()

if(NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels CONFIG REQUIRED HINTS "${Kokkos_DIR}/../../..")
endif()
message(STATUS "isokern: ${ISOKERN_BACKEND} backend on Kokkos ${Kokkos_VERSION}")
