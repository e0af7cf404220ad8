// An array on memory that another library owns.
#include "native.h"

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
  void* const address = empty ? nullptr : start + offset;

  // Both calls take over a reference. Given no address, NumPy allocates the empty array itself.
  Py_INCREF(args[6]);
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

namespace {

Owned Get(const Owned& object, PyObject* name) {
  return Owned(PyObject_GetAttr(object.get(), name));
}

Owned Ask(const Owned& object, PyObject* name) {
  return Owned(PyObject_CallMethodObjArgs(object.get(), name, nullptr));
}

#define NAME(text)                                                  \
  [] {                                                              \
    static PyObject* const name = PyUnicode_InternFromString(text); \
    return name;                                                    \
  }()

// Null if it is in any way unusual.
PyObject* BorrowTensor(const Owned& tensor, PyObject* dtypes, bool recording) {
  if (Get(tensor, NAME("is_cpu")).get() != Py_True ||
      Ask(tensor, NAME("is_neg")).get() != Py_False ||
      (recording && Get(tensor, NAME("requires_grad")).get() != Py_False)) {
    return nullptr;
  }
  const Owned theirs = Get(tensor, NAME("dtype"));
  PyObject* const dtype = theirs ? PyDict_GetItemWithError(dtypes, theirs.get()) : nullptr;
  Owned storage, start, bytes, offset, shape, strides;
  if (!(dtype && (storage = Ask(tensor, NAME("untyped_storage"))) &&
        (start = Ask(storage, NAME("data_ptr"))) && (bytes = Ask(storage, NAME("nbytes"))) &&
        (offset = Ask(tensor, NAME("storage_offset"))) && (shape = Get(tensor, NAME("shape"))) &&
        (strides = Ask(tensor, NAME("stride"))))) {
    return nullptr;
  }
  PyObject* const args[] = {storage.get(), start.get(),   bytes.get(), offset.get(),
                            shape.get(),   strides.get(), dtype};
  return Borrow(nullptr, args, 7);
}

}  // namespace

PyObject* BorrowPlain(PyObject*, PyObject* const* args, Py_ssize_t count) {
  if (count != 4 || !PyTuple_Check(args[0]) || !PyTuple_Check(args[1]) || !PyDict_Check(args[2])) {
    return PyErr_Format(PyExc_TypeError, "expected tensors, their types, a dict and a bool");
  }
  Owned arrays(PyTuple_New(PyTuple_Size(args[0])));
  for (Py_ssize_t i = 0; arrays && i < PyTuple_Size(args[0]); ++i) {
    Owned item(Py_NewRef(PyTuple_GetItem(args[0], i)));
    if (item.get() != Py_None) {
      const int plain =
          PySequence_Contains(args[1], reinterpret_cast<PyObject*>(Py_TYPE(item.get())));
      item.reset(plain > 0 ? BorrowTensor(item, args[2], args[3] == Py_True) : nullptr);
    }
    if (!item) {
      if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return nullptr;
      PyErr_Clear();
      Py_RETURN_NONE;
    }
    PyTuple_SetItem(arrays.get(), i, item.release());
  }
  return arrays.release();
}
