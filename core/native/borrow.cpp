// An array on memory that another library owns.
#include "native.h"

PyObject* Borrow(PyObject*, PyObject* const* args, Py_ssize_t count) {
  if (count != 5 || !PyTuple_Check(args[2]) || !PyTuple_Check(args[3]) ||
      PyTuple_Size(args[2]) != PyTuple_Size(args[3]) || !PyArray_DescrCheck(args[4])) {
    return PyErr_Format(PyExc_TypeError, "expected an owner, an address, shape, strides and dtype");
  }
  const Py_ssize_t rank = PyTuple_Size(args[2]);
  if (rank > NPY_MAXDIMS) {
    return PyErr_Format(PyExc_ValueError, "an array has at most %d axes", NPY_MAXDIMS);
  }
  auto* const dtype = reinterpret_cast<PyArray_Descr*>(args[4]);
  void* const address = PyLong_AsVoidPtr(args[1]);
  npy_intp shape[NPY_MAXDIMS], strides[NPY_MAXDIMS];
  bool empty = false;
  for (Py_ssize_t axis = 0; axis < rank; ++axis) {
    shape[axis] = PyLong_AsSsize_t(PyTuple_GetItem(args[2], axis));
    strides[axis] = PyLong_AsSsize_t(PyTuple_GetItem(args[3], axis)) * PyDataType_ELSIZE(dtype);
    empty |= shape[axis] == 0;
  }
  if (PyErr_Occurred()) return nullptr;
  if (!address && !empty) return PyErr_Format(PyExc_ValueError, "its memory has been freed");

  // Both calls take over a reference. Given no address, NumPy allocates the empty array itself.
  Py_INCREF(args[4]);
  PyObject* const array =
      PyArray_NewFromDescr(&PyArray_Type, dtype, rank, shape, address ? strides : nullptr, address,
                           address ? NPY_ARRAY_WRITEABLE : 0, nullptr);
  if (!array || !address) return array;
  if (PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array), Py_NewRef(args[0])) < 0) {
    Py_DECREF(array);
    return nullptr;
  }
  return array;
}
