// A module whose import fails on a processor that isokern._native would crash on. It alone is
// compiled for any x86-64.
#include <Python.h>

// NOLINTNEXTLINE(readability-identifier-naming, bugprone-reserved-identifier)
PyMODINIT_FUNC PyInit__processor() {
#ifdef ISOKERN_NEEDS_AVX2
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    PyErr_SetString(PyExc_ImportError,
                    "this build of isokern needs a processor with AVX2 and FMA; for this one, "
                    "install from source with -C cmake.define.ISOKERN_AVX2=OFF");
    return nullptr;
  }
#endif
  static PyModuleDef definition{
      PyModuleDef_HEAD_INIT, "_processor", nullptr, 0, nullptr, nullptr, nullptr, nullptr, nullptr};
  return PyModuleDef_Init(&definition);
}
