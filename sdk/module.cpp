// A package's native module. It holds `kernels`: name -> (function, buffers, tiling bytes). Its
// `folders` are those that they come from, and the `preferred` ones gain from this instruction set.
#include <Python.h>

#include "table.h"
#include ASCOPS_LISTING

#define ASCOPS_JOIN_(a, b) a##b
#define ASCOPS_JOIN(a, b) ASCOPS_JOIN_(a, b)

namespace {

// The capsule's name versions KernelFunction; the launcher refuses any other.
constexpr char kInterface[] = "ascops.kernel.1";

int AddTable(PyObject* module) {
  PyObject* table = PyDict_New();
  int status = PyModule_AddObjectRef(module, "kernels", table);
  for (auto* kernel = ascops::Exported::first; kernel && status == 0; kernel = kernel->next) {
    PyObject* function = PyCapsule_New(reinterpret_cast<void*>(kernel->run), kInterface, nullptr);
    PyObject* row = Py_BuildValue("Nii", function, kernel->buffers, kernel->tiling_bytes);
    status = row ? PyDict_SetItemString(table, kernel->name, row) : -1;
    Py_XDECREF(row);
  }
  Py_XDECREF(table);
  if (status == 0) status = PyModule_AddStringConstant(module, "folders", ASCOPS_FOLDERS);
  if (status == 0) status = PyModule_AddStringConstant(module, "preferred", ASCOPS_PREFERRED);
  return status;
}

PyModuleDef_Slot slots[] = {{Py_mod_exec, reinterpret_cast<void*>(AddTable)}, {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "kernels", nullptr, 0, nullptr, slots, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC ASCOPS_JOIN(PyInit_, ASCOPS_MODULE)() { return PyModuleDef_Init(&definition); }
