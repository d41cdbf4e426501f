add_library(isokern_io
  src/common/files.cpp
  src/common/host_array.cpp
  src/common/text.cpp
  src/csv/categories.cpp
  src/csv/cells.cpp
  src/csv/classes.cpp
  src/csv/columns.cpp
  src/csv/csv.cpp
  src/csv/dataset.cpp
  src/csv/dialect.cpp
  src/csv/guesses.cpp
  src/csv/split.cpp
  src/csv/values.cpp
  src/fits/header.cpp
  src/fits/wcs.cpp
  src/image.cpp
  src/npy/header.cpp
  src/npy/npy.cpp
  src/png/curves.cpp
  src/png/png.cpp
  src/png/preview.cpp
  src/region/coordinates.cpp
  src/region/outline.cpp
  src/region/region.cpp
  src/region/sky.cpp
  src/region/syntax.cpp
  src/saved/index_file.cpp
  src/saved/model_file.cpp
  src/saved/model_json.cpp
  src/saved/safetensors.cpp)
add_library(isokern::io ALIAS isokern_io)
isokern_compiler_options(isokern_io)
target_link_libraries(isokern_io PUBLIC isokern_headers
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Csv::Csv Utf8proc::Utf8proc ZLIB::ZLIB)
target_include_directories(isokern_io PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_compile_definitions(isokern_io PRIVATE ZLIB_CONST)
if(ISOKERN_HAS_FITS)
  target_sources(isokern_io PRIVATE src/fits/gzip.cpp src/fits/read.cpp src/fits/stream.cpp
    src/fits/tiles.cpp src/fits/write.cpp)
  target_link_libraries(isokern_io PRIVATE CFITSIO::CFITSIO)
  # The macros of fitsio.h must not reach other files.
  set_source_files_properties(src/fits/read.cpp src/fits/write.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
if(ISOKERN_HAS_WCS)
  target_link_libraries(isokern_io PRIVATE WCS::WCS)
  # Nor must those of wcslib.
  set_source_files_properties(src/region/sky.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
if(ISOKERN_HAS_PNG)
  target_link_libraries(isokern_io PRIVATE PNG::PNG)
endif()
