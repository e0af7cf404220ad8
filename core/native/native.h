// What the module's files share.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL ascops_numpy
#ifndef ASCOPS_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/ndarrayobject.h>

#include <cstdint>
#include <memory>

struct Release {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Owned = std::unique_ptr<PyObject, Release>;

// src/ascops/_native.pyi describes these.
PyObject* AddRecording(PyObject*, PyObject* args);
PyObject* Borrow(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* BorrowPlain(PyObject*, PyObject* tensor);
PyObject* BorrowUnwatched(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* CallUnwatched(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* Empty(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* Float32(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* Int64(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* Kinds(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* Uint64(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* KnowTorch(PyObject*, PyObject* args);
PyObject* SurelyWithin(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* MakeCallerType();
PyObject* MakeRecordings(PyObject*, PyObject*);
PyObject* MakeProgram(PyObject*, PyObject* args);
PyObject* MostThreads(PyObject*, PyObject*);
PyObject* ReleaseMemory(PyObject*, PyObject*);

// Makes the pool follow PyTorch, once that is imported. False if an error is set.
bool NoticeTorch();

// A new array with no values yet. It takes over the reference to `dtype`.
PyObject* NewArray(int rank, const npy_intp* shape, PyArray_Descr* dtype);

// The same on memory that `owner` keeps alive. An empty array has no address.
PyObject* ArrayOn(PyObject* owner, void* address, int rank, const npy_intp* shape,
                  const npy_intp* strides, PyArray_Descr* dtype);

// Calls an operator, as Python would with these inputs and keywords, which may be null.
PyObject* CallOperator(PyObject* object, PyObject* inputs, PyObject* keywords);
