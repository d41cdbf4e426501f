# Gives one of this project's own targets its warnings and code-generation flags.
function(isokern_compiler_options target)
  set_target_properties(${target} PROPERTIES ISOKERN_OWN_TARGET TRUE)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  # The two -fno flags change no result; they let loops with roots and selects vectorise.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -fopenmp-simd -fno-math-errno -fno-trapping-math
    $<$<BOOL:${ISOKERN_WERROR}>:-Werror>
    $<$<BOOL:${ISOKERN_NATIVE}>:-march=native>)
  if(ISOKERN_SANITIZE)
    set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE ${sanitize})
    target_link_options(${target} PUBLIC ${sanitize})
  endif()
endfunction()
