# Each optional part is built when its libraries are found, unless its option is OFF.
option(ISOKERN_WITH_FITS "Read and write FITS files, if CFITSIO and zlib are found" ON)
option(ISOKERN_WITH_PNG "Write previews, if libpng is found" ON)

set(ISOKERN_HAS_FITS FALSE)
if(ISOKERN_WITH_FITS)
  find_path(ISOKERN_CFITSIO_INCLUDE fitsio.h PATH_SUFFIXES cfitsio)
  find_library(ISOKERN_CFITSIO_LIBRARY cfitsio)
  find_package(ZLIB QUIET)
  if(ISOKERN_CFITSIO_INCLUDE AND ISOKERN_CFITSIO_LIBRARY AND ZLIB_FOUND)
    set(ISOKERN_HAS_FITS TRUE)
  endif()
endif()

set(ISOKERN_HAS_PNG FALSE)
if(ISOKERN_WITH_PNG)
  find_package(PNG 1.6.22 QUIET)
  set(ISOKERN_HAS_PNG ${PNG_FOUND})
endif()

message(STATUS "isokern: optional parts: FITS ${ISOKERN_HAS_FITS}, PNG ${ISOKERN_HAS_PNG}")
