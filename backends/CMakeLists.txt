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

if(ISOKERN_BACKEND STREQUAL "CUDA" AND NOT Kokkos_CXX_COMPILER_ID STREQUAL "Clang")
  # The first is nvcc's -ffp-contract=off. It calls a tuning constant unused when only the GPU reads it.
  target_compile_options(isokern_backend INTERFACE
    "$<BUILD_INTERFACE:$<$<BOOL:$<TARGET_PROPERTY:ISOKERN_OWN_TARGET>>:SHELL:--fmad=false -Xcudafe --diag_suppress=177>>")
endif()
