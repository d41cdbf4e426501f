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

add_library(isokern_io
  src/io/files.cpp
  src/io/fits_header.cpp
  src/io/host_array.cpp
  src/io/image.cpp
  src/io/npy.cpp
  src/io/npy_header.cpp
  src/io/preview.cpp)
add_library(isokern::io ALIAS isokern_io)
isokern_compiler_options(isokern_io)
target_link_libraries(isokern_io PUBLIC isokern_headers)
if(ISOKERN_HAS_FITS)
  target_sources(isokern_io PRIVATE src/io/fits_read.cpp src/io/fits_write.cpp src/io/gzip.cpp)
  target_include_directories(isokern_io SYSTEM PRIVATE "${ISOKERN_CFITSIO_INCLUDE}")
  target_link_libraries(isokern_io PRIVATE "${ISOKERN_CFITSIO_LIBRARY}" ZLIB::ZLIB)
  # The macros of fitsio.h must not reach other files.
  set_source_files_properties(src/io/fits_read.cpp src/io/fits_write.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
if(ISOKERN_HAS_PNG)
  target_link_libraries(isokern_io PRIVATE PNG::PNG)
endif()
