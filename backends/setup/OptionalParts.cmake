# Each optional part is built when its libraries are found, unless its option is OFF.
option(ISOKERN_WITH_FITS "Read and write FITS files, if CFITSIO is found" ON)
option(ISOKERN_WITH_PNG "Write previews, if libpng is found" ON)
option(ISOKERN_WITH_MPI "Build isokern::mpi, if MPI is found" ON)

# The programs and the tests cannot do without isokern::io.
set(need QUIET)
if(ISOKERN_BUILD_PROGRAMS OR ISOKERN_BUILD_TESTS)
  set(need REQUIRED)
endif()
find_package(nlohmann_json 3 CONFIG ${need})
find_package(ZLIB 1.2.9 ${need})
set(ISOKERN_HAS_IO FALSE)
if(nlohmann_json_FOUND AND ZLIB_FOUND)
  set(ISOKERN_HAS_IO TRUE)
endif()

set(ISOKERN_HAS_FITS FALSE)
if(ISOKERN_WITH_FITS)
  include("${CMAKE_CURRENT_LIST_DIR}/Cfitsio.cmake")
  if(TARGET CFITSIO::CFITSIO)
    set(ISOKERN_HAS_FITS TRUE)
  endif()
endif()

set(ISOKERN_HAS_PNG FALSE)
if(ISOKERN_WITH_PNG)
  find_package(PNG 1.6.22 QUIET)
  set(ISOKERN_HAS_PNG ${PNG_FOUND})
endif()

set(ISOKERN_HAS_MPI FALSE)
if(ISOKERN_WITH_MPI)
  set(MPI_CXX_SKIP_MPICXX TRUE)
  find_package(MPI QUIET COMPONENTS CXX)
  set(ISOKERN_HAS_MPI ${MPI_CXX_FOUND})
endif()

message(STATUS "isokern: optional parts: io ${ISOKERN_HAS_IO}, FITS ${ISOKERN_HAS_FITS}, "
  "PNG ${ISOKERN_HAS_PNG}, MPI ${ISOKERN_HAS_MPI}")
