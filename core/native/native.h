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

// src/ascops/_native.pyi describes these.
PyObject* Borrow(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* Signature(PyObject*, PyObject* const* args, Py_ssize_t count);
PyObject* MakeProgram(PyObject*, PyObject* args);
