function(isokern_check_compilers name architecture)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(NOT OpenMP_CXX_FOUND)
    message(FATAL_ERROR "Cannot build for OpenMP: ${CMAKE_CXX_COMPILER} does not support it. "
      "Install its OpenMP runtime, or choose -DISOKERN_BACKEND=Serial.")
  endif()
  set(${name} openmp PARENT_SCOPE)
endfunction()
