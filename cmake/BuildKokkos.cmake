# Builds Kokkos and Kokkos Kernels in ISOKERN_DEPS_DIR, unless an earlier build there serves.
# Sets isokern_built_kokkos to their prefix.

# Each backend defines isokern_check_compilers(<name of the Kokkos build> <its architecture>).
include("${PROJECT_SOURCE_DIR}/backends/${isokern_backend_folder}/backend.cmake")

# Debian's plain libopenblas.so may be the pthread build, whose pool of threads fights OpenMP's.
function(isokern_find_openblas result)
  find_library(openblas openblas NO_CACHE
    HINTS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp")
  if(openblas)
    set(${result} "${openblas}" PARENT_SCOPE)
  else()
    message(WARNING "Without OpenBLAS, wide networks are far slower.")
  endif()
endfunction()

function(isokern_build_kokkos)
  isokern_check_compilers(name architecture)
  find_program(apt_get apt-get NO_CACHE)
  if(NOT apt_get)
    message(FATAL_ERROR "Kokkos is built for you only on Debian and Ubuntu. Install Kokkos (with "
      "${ISOKERN_BACKEND} and Serial) and Kokkos Kernels, then add them to CMAKE_PREFIX_PATH.")
  endif()
  set(blas "")
  if(ISOKERN_BACKEND STREQUAL "CUDA")
    find_program(nvcc nvcc NO_CACHE)
    execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE toolkit)
  elseif(NOT ISOKERN_PORTABLE)
    isokern_find_openblas(blas)
  endif()

  # Checkouts share the folder, so each name stands for all that went into it, and nothing that
  # another build is using ever changes.
  set(script "${PROJECT_SOURCE_DIR}/scripts/build-kokkos.sh")
  file(SHA1 "${script}" recipe)
  file(SHA1 "${PROJECT_SOURCE_DIR}/scripts/kokkos-3.4.01.patch" source_key)
  string(SHA1 build_key "${recipe} ${source_key} ${CMAKE_CXX_COMPILER} \
    ${CMAKE_CXX_COMPILER_VERSION} $ENV{CXXFLAGS} $ENV{LDFLAGS} ${nvcc} ${toolkit} ${blas}")
  string(SUBSTRING ${source_key} 0 10 source_key)
  string(SUBSTRING ${build_key} 0 10 build_key)
  if(ISOKERN_KOKKOS_DEBUG)
    string(APPEND name -debug)
  endif()
  set(prefix "${ISOKERN_DEPS_DIR}/${name}-${build_key}")
  execute_process(RESULT_VARIABLE failed COMMAND "${CMAKE_COMMAND}" -E env
    "CXX=${CMAKE_CXX_COMPILER}" "CMAKE_COMMAND=${CMAKE_COMMAND}" "OPENBLAS=${blas}"
    "DEBUG=${ISOKERN_KOKKOS_DEBUG}" "${script}"
    ${ISOKERN_BACKEND} "${ISOKERN_DEPS_DIR}/source-${source_key}" "${prefix}" ${architecture})
  if(failed)
    message(FATAL_ERROR "Kokkos could not be built (see above). Running again resumes the build.")
  endif()
  set(isokern_built_kokkos "${prefix}" PARENT_SCOPE)
  set(Kokkos_DIR "${prefix}/lib/cmake/Kokkos" CACHE PATH "" FORCE)
  set(KokkosKernels_DIR "${prefix}/lib/cmake/KokkosKernels" CACHE PATH "" FORCE)
endfunction()
