# Compiles each installed header by itself, without a warning, and links a shared library.
cmake_minimum_required(VERSION 3.22)
project(isokern_headers_alone LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(isokern REQUIRED COMPONENTS io OPTIONAL_COMPONENTS mpi)

get_target_property(folder isokern::detail_headers INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB_RECURSE headers RELATIVE "${folder}" "${folder}/isokern/*.hpp")
add_library(alone OBJECT)
target_link_libraries(alone PRIVATE isokern::isokern)
target_compile_options(alone PRIVATE -Wall -Wextra -Werror)
# Warnings in the headers of imported targets are otherwise hidden.
file(COPY "${folder}/isokern" DESTINATION include)
target_include_directories(alone PRIVATE "${PROJECT_BINARY_DIR}/include")
# What reads and writes files must not need Kokkos.
file(CONFIGURE OUTPUT files_only.cpp CONTENT
  "#include <isokern/io.hpp>\nint main() { isokern::io::read_npy(\"a.npy\"); }\n")
add_executable(files_only "${PROJECT_BINARY_DIR}/files_only.cpp")
target_link_libraries(files_only PRIVATE isokern::io)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(shared SHARED "${PROJECT_BINARY_DIR}/empty.cpp")
target_link_libraries(shared PRIVATE -Wl,--whole-archive $<TARGET_FILE:isokern::isokern>
  $<TARGET_FILE:isokern::io> -Wl,--no-whole-archive isokern::isokern isokern::io -Wl,--no-undefined)
if(isokern_mpi_FOUND)
  target_link_libraries(alone PRIVATE isokern::mpi)
else()
  list(FILTER headers EXCLUDE REGEX "/mpi/")
endif()
foreach(header ${headers})
  file(CONFIGURE OUTPUT "${header}.cpp" CONTENT "#include <${header}>\n")
  target_sources(alone PRIVATE "${PROJECT_BINARY_DIR}/${header}.cpp")
endforeach()
