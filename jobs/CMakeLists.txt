add_library(isokern_jobs src/arrays.cpp src/demo.cpp src/fill.cpp src/image.cpp
  src/image_summary.cpp src/index.cpp src/table/assessor.cpp src/table/encoding.cpp
  src/table/ensemble.cpp src/table/fit.cpp src/table/mbp.cpp src/table/predict.cpp
  src/table/recentring.cpp)
add_library(isokern::jobs ALIAS isokern_jobs)
isokern_compiler_options(isokern_jobs)
target_include_directories(isokern_jobs PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
# Its users' files then compile without Kokkos, and so without nvcc.
target_link_libraries(isokern_jobs PUBLIC isokern_io PRIVATE isokern)
if(ISOKERN_HAS_MPI)
  target_link_libraries(isokern_jobs PRIVATE isokern_mpi)
endif()
