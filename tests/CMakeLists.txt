find_package(Catch2 CONFIG REQUIRED)

set(default_data "${PROJECT_SOURCE_DIR}/../shared/data")
if(NOT EXISTS "${default_data}")
  set(default_data "")
endif()
set(ISOKERN_TEST_DATA "${default_data}" CACHE PATH "Real inputs and expected results; optional")

# Tests of files and of the program need no Kokkos, and so no nvcc.
add_library(isokern_host_tests OBJECT io/images.cpp io/npy.cpp support/files.cpp support/session.cpp)
if(ISOKERN_BUILD_PROGRAMS)
  find_package(nlohmann_json 3 CONFIG REQUIRED)
  target_sources(isokern_host_tests PRIVATE cli/compare.cpp cli/program.cpp cli/smooth.cpp support/program.cpp)
  target_link_libraries(isokern_host_tests PRIVATE nlohmann_json::nlohmann_json)
endif()
set_source_files_properties(support/session.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(isokern_host_tests PUBLIC ISOKERN_CATCH2_VERSION=${Catch2_VERSION_MAJOR})
target_link_libraries(isokern_host_tests PUBLIC isokern::io Catch2::Catch2)

add_executable(isokern-tests
  compare/matcher.cpp
  compare/report.cpp
  compare/rules.cpp
  huge.cpp
  layout/indexed.cpp
  layout/sums.cpp
  layout/transform.cpp
  network/output_layer.cpp
  primitives/conventions.cpp
  search/score.cpp
  smooth/box.cpp
  smooth/inputs.cpp
  smooth/kernels.cpp
  smooth/real_images.cpp
  smooth/runs.cpp
  support/main.cpp
  support/placed.cpp)
target_link_libraries(isokern-tests PRIVATE isokern::isokern isokern_host_tests)
isokern_unite_by_folder(isokern-tests)

foreach(target isokern_host_tests isokern-tests)
  isokern_compiler_options(${target})
  # Tests spend their time in the library, and compile twice as fast this way.
  target_compile_options(${target} PRIVATE $<$<NOT:$<STREQUAL:${ISOKERN_BACKEND},CUDA>>:-O1>)
endforeach()

function(isokern_add_test name tags threads)
  add_test(NAME ${name} COMMAND isokern-tests "${tags}")
  # Without a driver, a newer Kokkos fails to load before the program can say that it has no GPU.
  set_tests_properties(${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "skipped: no ;libcuda.so.1: cannot open"
    ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive;ISOKERN_TEST_DATA=${ISOKERN_TEST_DATA}")
endfunction()

set(workloads layout compare smooth search network primitives)
foreach(workload ${workloads})
  if(ISOKERN_BACKEND STREQUAL "OpenMP")
    foreach(threads 1 2 4)
      isokern_add_test(${workload}.threads${threads} "[${workload}]~[data]~[huge]" ${threads})
    endforeach()
  else()
    isokern_add_test(${workload} "[${workload}]~[data]~[huge]" 1)
  endif()
endforeach()
isokern_add_test(io "[io]~[data]" 2)
isokern_add_test(real_data "[data]" 2)
if(ISOKERN_BUILD_PROGRAMS)
  add_dependencies(isokern-tests isokern-cli)
  isokern_add_test(cli "[cli]~[data]" 2)
endif()

add_test(NAME configure_errors COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}"
  "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/configure" "-DKOKKOS=${Kokkos_DIR}"
  "-DDEVICES=${Kokkos_DEVICES}" -P "${CMAKE_CURRENT_SOURCE_DIR}/configure_errors.cmake")
