// Notices PyTorch, which may be imported at any time, and hands its threads to the pool.
#include "native.h"
#include "pool.h"

bool NoticeTorch() {
  static bool noticed = false;
  if (noticed) return true;
  static PyObject* const name = PyUnicode_InternFromString("torch");
  if (!PyDict_GetItem(PyImport_GetModuleDict(), name)) return true;
  const Owned module(PyImport_ImportModule("ascops._cpu"));
  const Owned found(module ? PyObject_CallMethod(module.get(), "torch_library", nullptr) : nullptr);
  if (!found || found.get() == Py_None) return found != nullptr;
  const char* library;
  int share;
  if (!PyArg_ParseTuple(found.get(), "yp", &library, &share)) return false;
  pool::FollowTorch(library, share);
  return noticed = true;
}

PyObject* MostThreads(PyObject*, PyObject*) {
  return NoticeTorch() ? PyLong_FromLong(pool::MostThreads()) : nullptr;
}
