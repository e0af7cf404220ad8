// ascops._native: the launcher of every package's kernels.
#define ASCOPS_IMPORTS_NUMPY
#include "native.h"
#include "pool.h"

namespace {

PyObject* Isas(PyObject*, PyObject*) {
#if defined(__x86_64__)
  // These also ask whether the operating system saves the registers.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");  // No CPU has these and lacks F16C.
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (avx2 && avx512) return Py_BuildValue("(sss)", "avx512", "avx2", "portable");
  if (avx2) return Py_BuildValue("(ss)", "avx2", "portable");
#elif defined(__aarch64__)
  return Py_BuildValue("(ss)", "neon", "portable");
#endif
  return Py_BuildValue("(s)", "portable");
}

PyObject* ShareThreads(PyObject*, PyObject* args) {
  const char* library;
  if (!PyArg_ParseTuple(args, "y", &library)) return nullptr;
  return PyBool_FromLong(pool::ShareThreadsOf(library));
}

PyMethodDef methods[] = {
    {"borrow", reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(Borrow)), METH_FASTCALL,
     nullptr},
    {"isas", Isas, METH_NOARGS, nullptr},
    {"program", MakeProgram, METH_VARARGS, nullptr},
    {"share_threads", ShareThreads, METH_VARARGS, nullptr},
    {"signature", reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(Signature)), METH_FASTCALL,
     nullptr},
    {},
};

PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_native", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__native() {
  import_array();
  return PyModule_Create(&definition);
}
