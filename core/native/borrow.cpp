// An array on memory that another library owns.
#include "native.h"

PyObject* ArrayOn(PyObject* owner, void* address, int rank, const npy_intp* shape,
                  const npy_intp* strides, PyArray_Descr* dtype) {
  // Given no address, NumPy allocates the empty array itself.
  PyObject* const array =
      PyArray_NewFromDescr(&PyArray_Type, dtype, rank, shape, address ? strides : nullptr, address,
                           address ? NPY_ARRAY_WRITEABLE : 0, nullptr);
  if (!array || !address) return array;
  if (PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array), Py_NewRef(owner)) < 0) {
    Py_DECREF(array);
    return nullptr;
  }
  return array;
}

PyObject* Borrow(PyObject*, PyObject* const* args, Py_ssize_t count) {
  if (count != 7 || !PyTuple_Check(args[4]) || !PyTuple_Check(args[5]) ||
      PyTuple_Size(args[4]) != PyTuple_Size(args[5]) || !PyArray_DescrCheck(args[6])) {
    return PyErr_Format(
        PyExc_TypeError,
        "expected an owner, its address and size, an offset, shape, strides and dtype");
  }
  const Py_ssize_t rank = PyTuple_Size(args[4]);
  if (rank > NPY_MAXDIMS) {
    return PyErr_Format(PyExc_ValueError, "an array has at most %d axes", NPY_MAXDIMS);
  }
  auto* const dtype = reinterpret_cast<PyArray_Descr*>(args[6]);
  const npy_intp item = PyDataType_ELSIZE(dtype);
  char* const start = static_cast<char*>(PyLong_AsVoidPtr(args[1]));
  const npy_intp owned = PyLong_AsSsize_t(args[2]), offset = PyLong_AsSsize_t(args[3]) * item;
  npy_intp shape[NPY_MAXDIMS], strides[NPY_MAXDIMS], reach = offset + item;
  bool empty = false;
  for (Py_ssize_t axis = 0; axis < rank; ++axis) {
    shape[axis] = PyLong_AsSsize_t(PyTuple_GetItem(args[4], axis));
    strides[axis] = PyLong_AsSsize_t(PyTuple_GetItem(args[5], axis)) * item;
    reach += (shape[axis] - 1) * strides[axis];
    empty |= shape[axis] == 0;
  }
  if (PyErr_Occurred()) return nullptr;
  if (!empty && (!start || reach > owned)) {
    return PyErr_Format(PyExc_ValueError,
                        "its memory has been freed: it needs %zd bytes, and has %zd", reach,
                        start ? owned : 0);
  }
  Py_INCREF(args[6]);
  return ArrayOn(args[0], empty ? nullptr : start + offset, rank, shape, strides, dtype);
}
