# No file here uses Kokkos, so nvcc need not read CLI11 or the JSON library.
add_library(isokern_commands STATIC
  command_line.cpp
  commands/compare.cpp
  commands/demo.cpp
  commands/index.cpp
  commands/info.cpp
  commands/predict.cpp
  commands/search.cpp
  commands/smooth.cpp
  commands/smooth_record.cpp
  commands/smooth_summary.cpp
  commands/train.cpp
  commands/train_setup.cpp
  commands/train_summary.cpp
  flags.cpp
  smooth_flags.cpp
  support/file_lock.cpp
  support/id_files.cpp
  support/item_files.cpp
  support/outputs.cpp
  support/ranks.cpp
  support/signals.cpp
  train_flags.cpp)
set_target_properties(isokern_commands PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
isokern_compiler_options(isokern_commands)
target_link_libraries(isokern_commands PRIVATE isokern::jobs CLI11::CLI11
  nlohmann_json::nlohmann_json $<$<BOOL:${ISOKERN_HAS_MPI}>:MPI::MPI_CXX>)

add_executable(isokern-cli main.cpp)
set_target_properties(isokern-cli PROPERTIES OUTPUT_NAME isokern)
isokern_compiler_options(isokern-cli)
target_link_libraries(isokern-cli PRIVATE isokern_commands isokern::jobs isokern::isokern)
