include(CheckCXXCompilerFlag)

# GCC would copy packs 16 bytes at a time and read them back 32 at a time, and the stall on each
# costs more than the work. These flags keep copies as loops, and all accesses equally wide.
set(isokern_gcc_flags "")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(isokern_gcc_flags -fno-tree-loop-distribute-patterns)
  if(CMAKE_UNITY_BUILD)
    # GCC takes each source of a unity build for a header, whose types could clash.
    list(APPEND isokern_gcc_flags -Wno-subobject-linkage)
  endif()
  if(ISOKERN_PORTABLE)
    # With short runs unrolled, GCC misses that a read and its use have the same guard.
    list(APPEND isokern_gcc_flags -Wno-maybe-uninitialized)
  endif()
  check_cxx_compiler_flag(-mmove-max=256 ISOKERN_HAS_MOVE_MAX)
  if(ISOKERN_HAS_MOVE_MAX)
    list(APPEND isokern_gcc_flags -mmove-max=256 -mstore-max=256 -mprefer-vector-width=256)
  endif()
endif()

set(isokern_processor_flags "")
if(ISOKERN_NATIVE)
  set(isokern_processor_flags -march=native)
elseif(ISOKERN_AVX2 AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT ISOKERN_BACKEND STREQUAL "CUDA")
  set(isokern_processor_flags -mavx2 -mfma)
endif()

# nvcc has no flag that undoes a parent project's --use_fast_math, so isokern's folders go without.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_directory_property(inherited_options COMPILE_OPTIONS)
foreach(flags CMAKE_CXX_FLAGS CMAKE_CXX_FLAGS_${build_type} inherited_options)
  string(REGEX REPLACE "--?use_fast_math" "" ${flags} "${${flags}}")
endforeach()
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${inherited_options}")

# Gives one of this project's own targets its warnings and code-generation flags.
function(isokern_compiler_options target)
  set_target_properties(${target} PROPERTIES ISOKERN_OWN_TARGET TRUE POSITION_INDEPENDENT_CODE ON
    INSTALL_RPATH_USE_LINK_PATH ON)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  # -fno-fast-math undoes a parent project's flags; backends/kernel/ieee.hpp checks that it did. Going
  # without errno and traps changes no result, and lets loops with roots and selects vectorise.
  # Left to fuse products by itself, each compiler would round a formula in its own way.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -fopenmp-simd -fno-semantic-interposition
    -fno-fast-math -fno-math-errno -fno-trapping-math -ffp-contract=off ${isokern_gcc_flags}
    $<$<BOOL:${ISOKERN_WERROR}>:-Werror>
    ${isokern_processor_flags})
  # ISOKERN_SIMD is a hint, and Clang warns wherever it does not take it. Kernels join tests with
  # & and |, so that their loops have no branch.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_compile_options(${target} PRIVATE -Wno-pass-failed -Wno-bitwise-instead-of-logical
      -Wno-bitwise-conditional-parentheses)
  endif()
  # In C++20, which Kokkos 5 needs, GCC 12 takes "text" + std::string for an overlapping copy.
  if(Kokkos_VERSION VERSION_GREATER_EQUAL 5 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
     AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(ISOKERN_SANITIZE)
    set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE ${sanitize})
    target_link_options(${target} PUBLIC ${sanitize})
  endif()
endfunction()

# In a unity build, compiles each folder of a target as one file, so an edit rebuilds only that.
function(isokern_unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    # A workload goes with its subfolders.
    string(REGEX MATCH "^(src/)?[^/]*/" folder "${source}")
    string(MAKE_C_IDENTIFIER "in/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
