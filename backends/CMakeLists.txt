string(TOUPPER "${ISOKERN_BACKEND}" ISOKERN_BACKEND_MACRO)
configure_file(include/isokern/config.hpp.in include/isokern/config.hpp)

# The public headers alone. Those of reports, files and the machine need no Kokkos.
add_library(isokern_headers INTERFACE)
target_include_directories(isokern_headers INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>"
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>")

add_library(isokern_backend runtime/buffer.cpp runtime/gemm.cpp runtime/machine.cpp)
set_source_files_properties(runtime/gemm.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(ISOKERN_BACKEND STREQUAL "CUDA")
  target_sources(isokern_backend PRIVATE cuda/cublas.cpp)
endif()
isokern_compiler_options(isokern_backend)
target_link_libraries(isokern_backend PUBLIC isokern_headers Kokkos::kokkos Kokkos::kokkoskernels)

# Flags that keep a * b + c as two roundings, for code that must agree on every backend.
set(unfused -ffp-contract=off)
if(ISOKERN_BACKEND STREQUAL "CUDA" AND NOT Kokkos_CXX_COMPILER_ID STREQUAL "Clang")
  list(APPEND unfused --fmad=false)
  # nvcc calls a tuning constant unused when only the GPU reads it.
  target_compile_options(isokern_backend INTERFACE
    "$<BUILD_INTERFACE:$<$<BOOL:$<TARGET_PROPERTY:ISOKERN_OWN_TARGET>>:SHELL:-Xcudafe --diag_suppress=177>>")
endif()
set(ISOKERN_UNFUSED_ARITHMETIC "${unfused}" PARENT_SCOPE)
