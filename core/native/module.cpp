// ascops._native: the launcher of every package's kernels.
#define ASCOPS_IMPORTS_NUMPY
#include "native.h"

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

template <PyObject* (*function)(PyObject*, PyObject* const*, Py_ssize_t)>
PyMethodDef Fast(const char* name, const char* doc = nullptr) {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(function)), METH_FASTCALL,
          doc};
}

PyMethodDef methods[] = {
    Fast<Borrow>("borrow"),
    Fast<BorrowUnwatched>("borrow_unwatched"),
    Fast<CallUnwatched>("call_unwatched"),
    Fast<Empty>("empty", "empty(shape, dtype, /)\n--\n\nAn array for a kernel to write."),
    Fast<Float32>("float32"),
    Fast<Int64>("int64"),
    Fast<Kinds>("kinds",
                "kinds(inputs, outputs, settings, /)\n--\n\nA key for the checks of a call."),
    Fast<SurelyWithin>("surely_within",
                       "surely_within(array, least, most, other=None, /)\n--\n\n"
                       "A quick check of few values."),
    Fast<Uint64>("uint64"),
    {"add_recording", AddRecording, METH_VARARGS, nullptr},
    {"borrow_plain", BorrowPlain, METH_O, nullptr},
    {"know_torch", KnowTorch, METH_VARARGS, nullptr},
    {"recordings", MakeRecordings, METH_NOARGS, nullptr},
    {"isas", Isas, METH_NOARGS, nullptr},
    {"program", MakeProgram, METH_VARARGS, nullptr},
    {"most_threads", MostThreads, METH_NOARGS, nullptr},
    {"release_memory", ReleaseMemory, METH_NOARGS,
     "release_memory()\n--\n\nGive back the memory kept for new outputs. Returns its bytes."},
    {},
};

PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_native", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__native() {
  import_array();
  Owned module(PyModule_Create(&definition));
  const Owned caller(module ? MakeCallerType() : nullptr);
  if (!caller || PyModule_AddObjectRef(module.get(), "Caller", caller.get()) < 0) return nullptr;
  return module.release();
}
