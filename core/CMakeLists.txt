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
  src/network/output_layer.cpp
  src/primitives/checks.cpp
  src/primitives/tiling.cpp
  src/primitives/workspace.cpp
  src/search/score.cpp
  src/smooth/box_tiles.cpp
  src/smooth/direct.cpp
  src/smooth/smoother.cpp)
add_library(isokern::isokern ALIAS isokern)
isokern_compiler_options(isokern)
target_link_libraries(isokern PUBLIC isokern_backend)
set_source_files_properties(src/compare/complex.cpp src/compare/integers.cpp src/compare/reals.cpp
  PROPERTIES COMPILE_OPTIONS "${ISOKERN_UNFUSED_ARITHMETIC}")

add_library(isokern_io
  src/io/host_array.cpp
  src/io/npy.cpp
  src/io/npy_header.cpp
  src/io/files.cpp)
add_library(isokern::io ALIAS isokern_io)
isokern_compiler_options(isokern_io)
target_link_libraries(isokern_io PUBLIC isokern_headers)
