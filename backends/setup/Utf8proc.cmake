# Provides Utf8proc::Utf8proc if the library is found. Few installations have a CMake package of it.
find_path(ISOKERN_UTF8PROC_INCLUDE utf8proc.h)
find_library(ISOKERN_UTF8PROC_LIBRARY utf8proc)
if(ISOKERN_UTF8PROC_INCLUDE AND ISOKERN_UTF8PROC_LIBRARY AND NOT TARGET Utf8proc::Utf8proc)
  add_library(Utf8proc::Utf8proc UNKNOWN IMPORTED)
  set_target_properties(Utf8proc::Utf8proc PROPERTIES IMPORTED_LOCATION "${ISOKERN_UTF8PROC_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${ISOKERN_UTF8PROC_INCLUDE}")
endif()
