find_path(ISOKERN_ARMADILLO_INCLUDE armadillo)

# Kept from Kokkos, so that nvcc need not read these large headers.
add_library(isokern_perf_host STATIC arguments.cpp peers/armadillo_peer.cpp peers/fann_peer.cpp report.cpp peers/script_peer.cpp
  peers/smooth_peer.cpp)
file(CONFIGURE OUTPUT generated/peers.hpp CONTENT [[#pragma once
#define ISOKERN_PYTHON "${isokern_python}"
#define ISOKERN_PEER_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/peers"
]])
target_include_directories(isokern_perf_host PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
isokern_compiler_options(isokern_perf_host)
target_link_libraries(isokern_perf_host PRIVATE isokern_headers isokern::io CLI11::CLI11
  nlohmann_json::nlohmann_json)
if(ISOKERN_ARMADILLO_INCLUDE)
  target_include_directories(isokern_perf_host SYSTEM PRIVATE "${ISOKERN_ARMADILLO_INCLUDE}")
  target_compile_definitions(isokern_perf_host PRIVATE ISOKERN_HAS_ARMADILLO)
endif()

find_path(ISOKERN_FANN_INCLUDE floatfann.h)
find_library(ISOKERN_FANN_LIBRARY floatfann)
# A GPU's figures are not set against a CPU library's.
if(ISOKERN_FANN_INCLUDE AND ISOKERN_FANN_LIBRARY AND NOT ISOKERN_BACKEND STREQUAL "CUDA")
  target_include_directories(isokern_perf_host SYSTEM PRIVATE "${ISOKERN_FANN_INCLUDE}")
  target_link_libraries(isokern_perf_host PRIVATE "${ISOKERN_FANN_LIBRARY}")
  target_compile_definitions(isokern_perf_host PRIVATE ISOKERN_HAS_FANN)
endif()

add_executable(isokern-perf
  cases/access.cpp
  bench.cpp
  cases/cascade.cpp
  cases/compare.cpp
  data.cpp
  cases/file.cpp
  cases/fit.cpp
  cases/layout.cpp
  limits.cpp
  main.cpp
  cases/network.cpp
  cases/points.cpp
  cases/score.cpp
  cases/search.cpp
  cases/skies.cpp
  cases/smooth.cpp
  cases/sums.cpp
  cases/training.cpp)
set_target_properties(isokern-perf PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
isokern_compiler_options(isokern-perf)
target_link_libraries(isokern-perf PRIVATE isokern::isokern isokern::jobs isokern_perf_host)

if(ISOKERN_BACKEND STREQUAL "CUDA")
  # It needs the CUB of CUDA 13, so only `make report` asks for it.
  add_executable(isokern-perf-cub EXCLUDE_FROM_ALL peers/cub_peer.cpp data.cpp)
  set_target_properties(isokern-perf-cub PROPERTIES UNITY_BUILD OFF)
  isokern_compiler_options(isokern-perf-cub)
  target_link_libraries(isokern-perf-cub PRIVATE isokern_backend)
endif()
