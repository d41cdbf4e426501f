function(isokern_check_compilers name architecture)
  set(${name} serial PARENT_SCOPE)
endfunction()
