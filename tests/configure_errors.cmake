# A backend that cannot be built is a configure error that says why, never a silent fallback.
function(expect_error message)
  file(REMOVE_RECURSE "${SCRATCH}")
  execute_process(COMMAND "${CMAKE_COMMAND}" -S "${SOURCE}" -B "${SCRATCH}" ${ARGN}
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE errors)
  string(REGEX REPLACE "[ \n]+" " " errors "${errors}")
  if(NOT failed OR NOT errors MATCHES "${message}")
    message(FATAL_ERROR "With ${ARGN}, expected an error with \"${message}\"; got: ${errors}")
  endif()
endfunction()

expect_error("expected CUDA, OpenMP or Serial" -DISOKERN_BACKEND=HIP)
expect_error("Cannot build for Serial: no installed Kokkos" -DISOKERN_BACKEND=Serial
  -DISOKERN_BUILD_KOKKOS=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON)
expect_error("Cannot build for OpenMP: .* does not support it" -DISOKERN_BACKEND=OpenMP
  -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON)
expect_error("sudo apt-get install libcli11-dev" -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON)
expect_error("ISOKERN_WITH_MPI is ON, but" -DISOKERN_WITH_MPI=ON -DMPI_CXX_COMPILER=/bin/false)
if(KOKKOS AND NOT DEVICES MATCHES "CUDA")
  expect_error("ISOKERN_WITH_PNG is ON, but" -DISOKERN_BACKEND=Serial "-DKokkos_DIR=${KOKKOS}"
    "-DISOKERN_DEPS_DIR=${SCRATCH}/deps" -DISOKERN_WITH_PNG=ON -DCMAKE_DISABLE_FIND_PACKAGE_PNG=ON)
  expect_error("Cannot build for CUDA: the Kokkos in .* needs CUDA" -DISOKERN_BACKEND=CUDA
    "-DKokkos_DIR=${KOKKOS}" "-DISOKERN_DEPS_DIR=${SCRATCH}/deps")
endif()
