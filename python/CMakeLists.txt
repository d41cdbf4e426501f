find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The package stands whole in this folder of the build, so that it can be imported from there.
set(package "${CMAKE_CURRENT_BINARY_DIR}/isokern")
file(MAKE_DIRECTORY "${package}")
file(GLOB scripts CONFIGURE_DEPENDS isokern/*.py)
foreach(script ${scripts})
  cmake_path(GET script FILENAME name)
  file(CREATE_LINK "${script}" "${package}/${name}" SYMBOLIC)
endforeach()

set(backend src/cpu.cpp)
if(ISOKERN_BACKEND STREQUAL "CUDA")
  set(backend src/cuda.cpp)
endif()
nanobind_add_module(isokern-python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${backend}
  src/call.cpp src/compare.cpp src/layout.cpp src/lifetime.cpp src/module.cpp src/network.cpp
  src/search.cpp src/smooth.cpp src/table.cpp)
isokern_compiler_options(isokern-python)
# The work is done in the libraries, and the bindings compile far sooner this way.
target_compile_options(isokern-python PRIVATE $<$<NOT:$<STREQUAL:${ISOKERN_BACKEND},CUDA>>:-O1>)
target_link_libraries(isokern-python PRIVATE isokern_commands isokern::jobs isokern::isokern)
# Another module may bring a Kokkos of its own.
target_link_options(isokern-python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(isokern-python PROPERTIES OUTPUT_NAME _native UNITY_BUILD_BATCH_SIZE 0
  LIBRARY_OUTPUT_DIRECTORY "${package}")

# Its sources are not ours to lint.
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX "^nanobind")
set_target_properties(${targets} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

add_library(isokern_processor MODULE src/processor.cpp)
target_link_libraries(isokern_processor PRIVATE Python::Module)
target_compile_definitions(isokern_processor PRIVATE Py_LIMITED_API=0x030B0000
  $<$<IN_LIST:-mavx2,${isokern_processor_flags}>:ISOKERN_NEEDS_AVX2>)
set_target_properties(isokern_processor PROPERTIES PREFIX "" OUTPUT_NAME _processor SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY "${package}")
add_dependencies(isokern-python isokern_processor)

install(TARGETS isokern-python isokern_processor LIBRARY DESTINATION isokern COMPONENT python
  EXCLUDE_FROM_ALL)

if(ISOKERN_BUILD_TESTS)
  add_dependencies(isokern-tests isokern-python)
  add_test(NAME python COMMAND "${Python_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider
    "${CMAKE_CURRENT_SOURCE_DIR}/tests")
  set_tests_properties(python PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: no GPU"
    ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};OMP_NUM_THREADS=2;OMP_WAIT_POLICY=passive")
endif()
