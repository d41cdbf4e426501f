# Provides the target <name>::<name>, and sets <name>_FOUND, if a C library is found. Few
# installations of those that isokern uses have a CMake package.
function(isokern_find_library name header library)
  string(TOUPPER "ISOKERN_${name}" cached)
  find_path(${cached}_INCLUDE ${header} PATH_SUFFIXES ${library} ${library}lib)
  find_library(${cached}_LIBRARY ${library})
  if(${cached}_INCLUDE AND ${cached}_LIBRARY AND NOT TARGET ${name}::${name})
    add_library(${name}::${name} UNKNOWN IMPORTED)
    set_target_properties(${name}::${name} PROPERTIES IMPORTED_LOCATION "${${cached}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${${cached}_INCLUDE}")
  endif()
  if(TARGET ${name}::${name})
    set(${name}_FOUND TRUE PARENT_SCOPE)
  endif()
endfunction()
