find_package(CLI11 CONFIG REQUIRED)

# Only these files use Kokkos, so nvcc need not read CLI11 or the JSON library.
add_library(isokern_cli_backend STATIC
  demo_workloads.cpp network_on_backend.cpp on_backend.cpp ranks.cpp recentring.cpp search_on_backend.cpp)
isokern_compiler_options(isokern_cli_backend)
target_link_libraries(isokern_cli_backend PRIVATE isokern::isokern isokern::io
  $<TARGET_NAME_IF_EXISTS:isokern::mpi>)

add_library(isokern_cli_commands STATIC
  allowed_file.cpp command_line.cpp compare_command.cpp demo_command.cpp file_lock.cpp flags.cpp
  gaussian_files.cpp index_command.cpp info_command.cpp outputs.cpp predict_command.cpp
  search_command.cpp signals.cpp smooth_command.cpp smooth_summary.cpp train_command.cpp
  train_summary.cpp training_setup.cpp)
set_target_properties(isokern_cli_commands PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
isokern_compiler_options(isokern_cli_commands)
target_link_libraries(isokern_cli_commands PRIVATE isokern_cli_backend isokern::io CLI11::CLI11
  nlohmann_json::nlohmann_json)

add_executable(isokern-cli main.cpp)
set_target_properties(isokern-cli PROPERTIES OUTPUT_NAME isokern)
isokern_compiler_options(isokern-cli)
target_link_libraries(isokern-cli PRIVATE isokern_cli_commands isokern::isokern)
