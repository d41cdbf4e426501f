# Sets isokern_python, for the scripts that use NumPy. The system's package of it serves only the
# system's Python, which another one on the PATH may hide.
set(isokern_python python3)
foreach(candidate python3 /usr/bin/python3)
  execute_process(COMMAND ${candidate} -c "import numpy" RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed)
    set(isokern_python ${candidate})
    break()
  endif()
endforeach()
