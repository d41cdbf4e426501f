# With AUTO a part is built if its libraries are found, and with ON their lack is an error.
set(ISOKERN_WITH_FITS AUTO CACHE STRING "Read and write FITS files through CFITSIO: AUTO, ON or OFF")
set(ISOKERN_WITH_PNG AUTO CACHE STRING "Write previews through libpng: AUTO, ON or OFF")
set(ISOKERN_WITH_MPI AUTO CACHE STRING "Build isokern::mpi: AUTO, ON or OFF")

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

# The part is there if it is wanted and has its target.
function(isokern_settle_part part target)
  set(ISOKERN_HAS_${part} FALSE PARENT_SCOPE)
  if(ISOKERN_WITH_${part} AND TARGET ${target})
    set(ISOKERN_HAS_${part} TRUE PARENT_SCOPE)
  elseif(ISOKERN_WITH_${part} AND NOT ISOKERN_WITH_${part} STREQUAL "AUTO")
    message(FATAL_ERROR "ISOKERN_WITH_${part} is ON, but ${target} was not found.")
  endif()
endfunction()

if(ISOKERN_WITH_FITS)
  include("${CMAKE_CURRENT_LIST_DIR}/Cfitsio.cmake")
endif()
if(ISOKERN_WITH_PNG)
  find_package(PNG 1.6.22 QUIET)
endif()
if(ISOKERN_WITH_MPI)
  set(MPI_CXX_SKIP_MPICXX TRUE)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
isokern_settle_part(FITS CFITSIO::CFITSIO)
isokern_settle_part(PNG PNG::PNG)
isokern_settle_part(MPI MPI::MPI_CXX)

message(STATUS "isokern: optional parts: io ${ISOKERN_HAS_IO}, FITS ${ISOKERN_HAS_FITS}, "
  "PNG ${ISOKERN_HAS_PNG}, MPI ${ISOKERN_HAS_MPI}")
