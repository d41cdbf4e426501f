find_package(Catch2 CONFIG REQUIRED)
find_package(Threads REQUIRED)

set(default_data "${PROJECT_SOURCE_DIR}/../shared/data")
if(NOT EXISTS "${default_data}")
  set(default_data "")
endif()
set(ISOKERN_TEST_DATA "${default_data}" CACHE PATH "Real inputs and expected results; optional")

# Tests of files and of the program need no Kokkos, and so no nvcc.
add_library(isokern_host_tests OBJECT
  backends/architectures.cpp
  fuzz/mutations.cpp
  fuzz/parsers.cpp
  fuzz/sealed.cpp
  io/csv.cpp
  io/csv_categories.cpp
  io/csv_cells.cpp
  io/csv_classes.cpp
  io/destination.cpp
  io/images.cpp
  io/index_file.cpp
  io/model_file.cpp
  io/npy.cpp
  io/regions.cpp
  jobs/ensemble.cpp
  jobs/jobs.cpp
  support/data.cpp
  support/files.cpp
  support/session.cpp)
# Saved files of each format version, compiled in so that the tests run from any folder.
set(fixtures "#pragma once\n")
foreach(fixture index_v1 index_v2 model_v1 model_v2)
  file(READ fixtures/${fixture}.safetensors digits HEX)
  string(APPEND fixtures "#define ISOKERN_FIXTURE_${fixture} \"${digits}\"\n")
endforeach()
file(CONFIGURE OUTPUT generated/fixtures.hpp CONTENT "${fixtures}")
target_include_directories(isokern_host_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
if(ISOKERN_HAS_FITS)
  target_sources(isokern_host_tests PRIVATE io/fits.cpp io/fits_tiles.cpp support/fits.cpp)
  target_link_libraries(isokern_host_tests PRIVATE CFITSIO::CFITSIO)
  # The macros of fitsio.h must not reach other files.
  set_source_files_properties(support/fits.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
if(ISOKERN_BUILD_PROGRAMS)
  target_sources(isokern_host_tests PRIVATE cli/cascade.cpp cli/compare.cpp cli/ensemble.cpp cli/faults.cpp cli/program.cpp
    cli/replacing.cpp cli/search.cpp cli/smooth.cpp cli/spellings.cpp cli/tables.cpp cli/train.cpp
    support/program.cpp)
endif()
# Only fuzz/run.sh links this file. It is here to be compiled and linted with the rest.
target_sources(isokern_host_tests PRIVATE fuzz/libfuzzer.cpp)
set_source_files_properties(support/session.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(isokern_host_tests PUBLIC ISOKERN_CATCH2_VERSION=${Catch2_VERSION_MAJOR})
target_link_libraries(isokern_host_tests PUBLIC isokern::jobs Catch2::Catch2
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)

add_executable(isokern-tests
  backends/byte_product.cpp
  backends/elementary.cpp
  backends/gemm.cpp
  compare/matcher.cpp
  compare/report.cpp
  compare/rules.cpp
  compare/unlike.cpp
  huge.cpp
  layout/exact_sums.cpp
  layout/fields.cpp
  layout/indexed.cpp
  layout/scatter_add.cpp
  layout/sums.cpp
  layout/transform.cpp
  network/fused.cpp
  network/layered.cpp
  network/output_layer.cpp
  network/training.cpp
  common/checksums.cpp
  common/concurrency.cpp
  common/conventions.cpp
  common/faults.cpp
  common/jobs.cpp
  common/tools.cpp
  search/ids.cpp
  search/index.cpp
  search/saved.cpp
  search/score.cpp
  search/screen.cpp
  search/survey.cpp
  smooth/box.cpp
  smooth/cascade.cpp
  smooth/cascade_runs.cpp
  smooth/inputs.cpp
  smooth/kernels.cpp
  smooth/real_images.cpp
  smooth/runs.cpp
  smooth/skies.cpp
  support/main.cpp
  support/placed.cpp)
target_link_libraries(isokern-tests PRIVATE isokern::isokern isokern_host_tests Threads::Threads)
target_compile_definitions(isokern-tests PRIVATE ISOKERN_BUILT_KOKKOS=$<BOOL:${isokern_built_kokkos}>)
if(ISOKERN_BUILD_PROGRAMS AND ISOKERN_BACKEND STREQUAL "CUDA")
  target_sources(isokern-tests PRIVATE cli/full_device.cpp)
endif()
if(ISOKERN_HAS_MPI)
  target_sources(isokern-tests PRIVATE mpi/sharded_index.cpp mpi/sums.cpp)
  target_link_libraries(isokern-tests PRIVATE isokern::mpi)
  add_executable(isokern-particles ../docs/examples/particles.cpp)
  isokern_compiler_options(isokern-particles)
  target_link_libraries(isokern-particles PRIVATE isokern::mpi)
  add_dependencies(isokern-tests isokern-particles)
endif()
isokern_unite_by_folder(isokern-tests)

foreach(target isokern_host_tests isokern-tests)
  isokern_compiler_options(${target})
  # Tests spend their time in the library, and compile twice as fast this way.
  target_compile_options(${target} PRIVATE $<$<NOT:$<STREQUAL:${ISOKERN_BACKEND},CUDA>>:-O1>)
endforeach()

set(left_out "")
if(ISOKERN_PORTABLE AND ISOKERN_BACKEND STREQUAL "OpenMP")
  set(waits_at_barriers ON)
endif()
if(ISOKERN_SANITIZE OR waits_at_barriers)
  # Training to an accuracy and the demo take minutes there. Shorter tests reach the same library code.
  set(left_out "~[long]")
endif()
if(ISOKERN_SANITIZE)
  # These hold no oracle, so optimising them takes far longer than it saves.
  target_compile_options(isokern_host_tests PRIVATE -O0)
endif()

# Further arguments are a launcher.
function(isokern_add_test name tags threads)
  if(ISOKERN_PORTABLE AND threads EQUAL 1)
    set(threads 2)
  endif()
  add_test(NAME ${name} COMMAND ${ARGN} $<TARGET_FILE:isokern-tests> "${tags}" ${left_out}
    CONFIGURATIONS ${only_in})
  # Without a driver, a newer Kokkos fails to load before the program can say that it has no GPU.
  set_tests_properties(${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "skipped: no ;libcuda.so.1: cannot open"
    ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive;ISOKERN_TEST_DATA=${ISOKERN_TEST_DATA}")
endfunction()

set(workloads layout compare smooth search network common)
foreach(workload ${workloads})
  if(ISOKERN_BACKEND STREQUAL "OpenMP" AND NOT ISOKERN_PORTABLE)
    foreach(threads 1 2 4)
      isokern_add_test(${workload}.threads${threads} "[${workload}]~[data]~[huge]" ${threads})
    endforeach()
  else()
    isokern_add_test(${workload} "[${workload}]~[data]~[huge]" 1)
  endif()
endforeach()
foreach(tag io jobs instances instance_ids threads)
  isokern_add_test(${tag} "[${tag}]~[data]" 2)
endforeach()
# A race may show as a hang.
set_tests_properties(threads PROPERTIES TIMEOUT 300)
# Under the sanitizers it takes longest, so it starts first.
set_tests_properties(io PROPERTIES COST 100)
if(ISOKERN_HAS_FITS)
  # CFITSIO's Hcompress decoder does not free its scratch when it refuses a tile.
  isokern_add_test(decoders "[decoders]" 1 env ASAN_OPTIONS=detect_leaks=0)
endif()
isokern_add_test(without_kokkos "[without_kokkos]" 1)
isokern_add_test(architectures "[architectures]" 1)
if(ISOKERN_BACKEND STREQUAL "CUDA" AND NOT ISOKERN_PORTABLE)
  add_test(NAME kernels COMMAND sh -c [[nm "$1" | "$0" "[kernels]"]]
    $<TARGET_FILE:isokern-tests> $<TARGET_FILE:isokern>)
  set_tests_properties(kernels PROPERTIES SKIP_REGULAR_EXPRESSION "libcuda.so.1: cannot open")
  isokern_add_test(tf32_override "[network]~[data]~[huge]" 1
    env NVIDIA_TF32_OVERRIDE=1)
endif()
if(NOT waits_at_barriers)
  isokern_add_test(real_data "[data]" 2)
endif()
if(ISOKERN_BUILD_PROGRAMS)
  add_dependencies(isokern-tests isokern-cli)
  isokern_add_test(cli "[cli]~[data]" 2)
  add_test(NAME numpy_files COMMAND env "${isokern_python}"
    "${CMAKE_CURRENT_SOURCE_DIR}/cli/numpy_files.py" $<TARGET_FILE:isokern-cli>)
  set_tests_properties(numpy_files PROPERTIES SKIP_REGULAR_EXPRESSION
    "skipped: ;No module named 'numpy';python3[^:]*: No such file")
  if(ISOKERN_BACKEND STREQUAL "CUDA")
    add_test(NAME no_gpu COMMAND sh -c [[CUDA_VISIBLE_DEVICES= "$0" demo; echo "status $?"]]
      $<TARGET_FILE:isokern-cli>)
    set_tests_properties(no_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "libcuda.so.1: cannot open"
      PASS_REGULAR_EXPRESSION "^isokern: this CUDA build cannot run here: no GPU\nstatus 2\n$")
  endif()
endif()

# A portable team needs two cores to itself, which a rank does not get.
if(ISOKERN_HAS_MPI AND MPIEXEC_EXECUTABLE AND NOT waits_at_barriers)
  set(launcher "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG})
  foreach(ranks 1 2 3)
    isokern_add_test(mpi.ranks${ranks} "[mpi]" 1 ${launcher} ${ranks})
    list(APPEND mpi_tests mpi.ranks${ranks})
    math(EXPR threads "4 - ${ranks}")
    add_test(NAME particles.ranks${ranks} COMMAND ${launcher} ${ranks} $<TARGET_FILE:isokern-particles>)
    set_tests_properties(particles.ranks${ranks} PROPERTIES
      SKIP_REGULAR_EXPRESSION "cudaErrorInsufficientDriver;cudaErrorNoDevice;libcuda.so.1: cannot open"
      ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
    list(APPEND mpi_tests particles.ranks${ranks})
  endforeach()
  if(ISOKERN_BUILD_PROGRAMS)
    isokern_add_test(mpi.cli "[mpirun]" 1)
    list(APPEND mpi_tests mpi.cli)
  endif()
  # Open MPI may then run as root and on fewer cores than ranks, and stays on the loopback. It frees
  # little at exit, which is no leak of ours.
  set_property(TEST ${mpi_tests} APPEND PROPERTY ENVIRONMENT
    "ISOKERN_TEST_LAUNCHER=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3"
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp
    OMPI_MCA_btl_tcp_if_include=127.0.0.1/8 OMPI_MCA_oob_tcp_if_include=127.0.0.1/8
    ASAN_OPTIONS=detect_leaks=0)
  set_property(TEST ${mpi_tests} PROPERTY TIMEOUT 300)
endif()

find_package(GTest 1.11 CONFIG QUIET)
if(TARGET GTest::gmock)
  add_executable(isokern-gtest compare/gtest.cpp)
  isokern_compiler_options(isokern-gtest)
  target_link_libraries(isokern-gtest PRIVATE isokern::isokern GTest::gmock)
  add_dependencies(isokern-tests isokern-gtest)
  add_test(NAME gtest_matcher COMMAND isokern-gtest)
  set_tests_properties(gtest_matcher PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false"
    SKIP_REGULAR_EXPRESSION "skipped: no ;libcuda.so.1: cannot open")
endif()

# It takes up to 18 GB and fills the device, so only ctest -C huge runs it, and alone.
set(only_in huge)
isokern_add_test(huge "[huge]" 2)
set_tests_properties(huge PROPERTIES RUN_SERIAL ON)

add_test(NAME configure_errors COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}"
  "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/configure" "-DKOKKOS=${Kokkos_DIR}"
  "-DDEVICES=${Kokkos_DEVICES}" -P "${CMAKE_CURRENT_SOURCE_DIR}/configure_errors.cmake")

# packaging/check.sh builds and runs the examples. This target only shows them to the linter.
file(GLOB examples "${PROJECT_SOURCE_DIR}/docs/examples/*.cpp")
list(FILTER examples EXCLUDE REGEX "particles.cpp$")
add_library(isokern_linted_examples OBJECT EXCLUDE_FROM_ALL ${examples})
set_target_properties(isokern_linted_examples PROPERTIES UNITY_BUILD OFF)
isokern_compiler_options(isokern_linted_examples)
target_link_libraries(isokern_linted_examples PRIVATE isokern::isokern isokern::jobs)
