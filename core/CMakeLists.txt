add_library(isokern
  src/common/call.cpp
  src/common/exact/accumulator.cpp
  src/common/exact/tally.cpp
  src/common/tiling.cpp
  src/common/workspace.cpp
  src/compare/by_metric/complex.cpp
  src/compare/by_metric/integers.cpp
  src/compare/by_metric/mixed.cpp
  src/compare/by_metric/reals.cpp
  src/compare/compare.cpp
  src/compare/pieces.cpp
  src/compare/print.cpp
  src/layout/aosoa.cpp
  src/layout/dense/fill.cpp
  src/layout/dense/transform.cpp
  src/layout/indexed/indices.cpp
  src/layout/indexed/moves.cpp
  src/layout/indexed/normalize.cpp
  src/layout/mesh/scatter_add.cpp
  src/layout/sums/sums.cpp
  src/network/network.cpp
  src/network/output_layer/output_layer.cpp
  src/network/plan.cpp
  src/network/samples.cpp
  src/network/tiled/tiled_schedules.cpp
  src/network/trainer.cpp
  src/network/training/training_run.cpp
  src/network/wide/wide_schedule.cpp
  src/search/exact/exact_scores.cpp
  src/search/index.cpp
  src/search/parameters.cpp
  src/search/screen/byte_screen.cpp
  src/search/screen/encode.cpp
  src/search/screen/frame.cpp
  src/search/screen/overlap_estimates.cpp
  src/search/select/plan.cpp
  src/search/select/searcher.cpp
  src/search/store/collection.cpp
  src/search/store/ids.cpp
  src/search/store/item_store.cpp
  src/search/views/score.cpp
  src/smooth/cascade/cascade.cpp
  src/smooth/choose_method.cpp
  src/smooth/convolved/convolved.cpp
  src/smooth/direct/direct.cpp
  src/smooth/flat/levels.cpp
  src/smooth/flat/sums.cpp
  src/smooth/inputs.cpp
  src/smooth/kernel_method.cpp
  src/smooth/planes/given_radii.cpp
  src/smooth/planes/pixels.cpp
  src/smooth/radii.cpp
  src/smooth/scales.cpp
  src/smooth/small_boxes/small_boxes.cpp
  src/smooth/smoother.cpp)
add_library(isokern::isokern ALIAS isokern)
isokern_compiler_options(isokern)
isokern_unite_by_folder(isokern)
target_link_libraries(isokern PUBLIC isokern_backend)

if(ISOKERN_HAS_MPI)
  add_library(isokern_mpi src/common/together.cpp src/layout/mpi_sums.cpp
    src/search/sharded/sharded_index.cpp)
  add_library(isokern::mpi ALIAS isokern_mpi)
  isokern_compiler_options(isokern_mpi)
  target_link_libraries(isokern_mpi PUBLIC isokern MPI::MPI_CXX)
endif()
