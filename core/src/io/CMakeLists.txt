add_library(isokern_io
  csv.cpp
  csv_cells.cpp
  csv_classes.cpp
  csv_columns.cpp
  csv_dialect.cpp
  csv_guesses.cpp
  csv_split.cpp
  csv_values.cpp
  dataset.cpp
  files.cpp
  fits_header.cpp
  fits_wcs.cpp
  host_array.cpp
  image.cpp
  index_file.cpp
  model_file.cpp
  model_json.cpp
  npy.cpp
  npy_header.cpp
  preview.cpp
  safetensors.cpp
  text.cpp)
add_library(isokern::io ALIAS isokern_io)
isokern_compiler_options(isokern_io)
target_link_libraries(isokern_io PUBLIC isokern_headers
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Csv::Csv Utf8proc::Utf8proc ZLIB::ZLIB)
target_compile_definitions(isokern_io PRIVATE ZLIB_CONST)
if(ISOKERN_HAS_FITS)
  target_sources(isokern_io PRIVATE fits_read.cpp fits_stream.cpp fits_tiles.cpp fits_write.cpp
    gzip.cpp)
  target_link_libraries(isokern_io PRIVATE CFITSIO::CFITSIO)
  # The macros of fitsio.h must not reach other files.
  set_source_files_properties(fits_read.cpp fits_write.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
if(ISOKERN_HAS_PNG)
  target_link_libraries(isokern_io PRIVATE PNG::PNG)
endif()
