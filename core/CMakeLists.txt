add_library(isokern
  src/compare/compare.cpp
  src/compare/complex.cpp
  src/compare/integers.cpp
  src/compare/print.cpp
  src/compare/reals.cpp
  src/layout/aosoa.cpp
  src/layout/component_sums.cpp
  src/layout/fill.cpp
  src/layout/indexed_sums.cpp
  src/layout/indexed_writes.cpp
  src/layout/indices.cpp
  src/layout/sum.cpp
  src/layout/transform.cpp
  src/network/network.cpp
  src/network/output_layer.cpp
  src/network/patterns.cpp
  src/network/plan.cpp
  src/network/tiled_regimes.cpp
  src/network/trainer.cpp
  src/network/training_run.cpp
  src/network/wide_regime.cpp
  src/primitives/checks.cpp
  src/primitives/tiling.cpp
  src/primitives/workspace.cpp
  src/search/index.cpp
  src/search/item_store.cpp
  src/search/parameters.cpp
  src/search/score.cpp
  src/search/searcher.cpp
  src/smooth/box_tiles.cpp
  src/smooth/convolved.cpp
  src/smooth/direct.cpp
  src/smooth/flat_levels.cpp
  src/smooth/flat_sums.cpp
  src/smooth/given_radii.cpp
  src/smooth/ladder.cpp
  src/smooth/pixels.cpp
  src/smooth/radii.cpp
  src/smooth/smoother.cpp)
add_library(isokern::isokern ALIAS isokern)
isokern_compiler_options(isokern)
isokern_unite_by_folder(isokern)
target_link_libraries(isokern PUBLIC isokern_backend)
set_source_files_properties(src/compare/complex.cpp src/compare/integers.cpp src/compare/reals.cpp
  PROPERTIES COMPILE_OPTIONS "${ISOKERN_UNFUSED_ARITHMETIC}")

if(ISOKERN_HAS_IO)
  add_subdirectory(src/io)
endif()

if(ISOKERN_HAS_MPI)
  add_library(isokern_mpi src/mpi/sharded_index.cpp src/mpi/together.cpp)
  add_library(isokern::mpi ALIAS isokern_mpi)
  isokern_compiler_options(isokern_mpi)
  target_link_libraries(isokern_mpi PUBLIC isokern MPI::MPI_CXX)
endif()
