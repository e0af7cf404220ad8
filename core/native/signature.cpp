// The key of the call cache. It holds everything about a call's arguments that the core checks or
// plans from, so a call whose key has been seen before needs none of that again.
#include <cstring>

#include "native.h"

namespace {

// The bytes from an array's lowest element to the end of its highest.
struct Extent {
  const char* begin;
  const char* end;
  bool written;
};

// Each Add returns false for what a key cannot describe. Such a call takes the long way each time.
class Key {
 public:
  // Calls often come in runs of one kind, and the last key already knows its hash.
  PyObject* Bytes() const {
    static Owned& last = *new Owned;  // The GIL guards it, and it outlives the interpreter.
    if (!last || size_t(PyBytes_Size(last.get())) != size_ ||
        std::memcmp(PyBytes_AsString(last.get()), bytes_, size_) != 0) {
      last.reset(PyBytes_FromStringAndSize(bytes_, size_));
    }
    return Py_XNewRef(last.get());
  }

  bool AddArray(PyObject* object, bool written, bool by_value) {
    if (!PyArray_CheckExact(object) || arrays_ == kMostArrays) return false;
    auto* const array = reinterpret_cast<PyArrayObject*>(object);
    if (PyArray_ISBYTESWAPPED(array)) return false;
    const int rank = PyArray_NDIM(array);
    const int flags = PyArray_FLAGS(array) & (NPY_ARRAY_ALIGNED | NPY_ARRAY_WRITEABLE);
    const int header[] = {PyArray_TYPE(array), rank, flags};
    return Add('a', header, sizeof(header)) &&
           Add('d', PyArray_DIMS(array), rank * sizeof(npy_intp)) &&
           Add('s', PyArray_STRIDES(array), rank * sizeof(npy_intp)) &&
           AddOverlaps(array, written) &&
           (!by_value || (PyArray_IS_C_CONTIGUOUS(array) &&
                          Add('v', PyArray_DATA(array), PyArray_NBYTES(array))));
  }

  // An input's number is data, and only its type shapes the call, unless the plan needs its value.
  bool AddInput(PyObject* object, bool written, bool by_value) {
    if (PyArray_CheckExact(object)) return AddArray(object, written, by_value);
    if (!by_value && PyFloat_Check(object)) return Add('F');
    if (!by_value && PyLong_CheckExact(object)) return Add('I');
    if (!by_value && PyArray_IsScalar(object, Number)) return AddType(Py_TYPE(object));
    if (!by_value && (PyTuple_CheckExact(object) || PyList_CheckExact(object))) {
      const Owned items(PySequence_Tuple(object));
      bool ints = bool(items);
      const Py_ssize_t length = ints ? PyTuple_Size(items.get()) : 0;
      for (Py_ssize_t i = 0; ints && i < length; ++i) {
        ints = PyLong_CheckExact(PyTuple_GetItem(items.get(), i));
      }
      if (ints) return AddPlain('L', length);
    }
    return AddValue(object);
  }

  bool AddValue(PyObject* object, bool nested = false) {
    if (object == Py_None) return Add('n');
    if (PyBool_Check(object)) return Add(object == Py_True ? '1' : '0');
    if (PyLong_CheckExact(object)) {
      int overflow;
      const long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
      return !overflow && AddPlain('i', value);
    }
    if (PyUnicode_CheckExact(object)) {
      Py_ssize_t size;
      const char* const text = PyUnicode_AsUTF8AndSize(object, &size);
      if (!text) PyErr_Clear();
      return text && AddPlain('u', size) && Add('"', text, size);
    }
    if (PyFloat_Check(object)) return AddPlain('f', PyFloat_AsDouble(object));
    if (PyArray_DescrCheck(object)) {
      return AddPlain('D', reinterpret_cast<PyArray_Descr*>(object)->type_num);
    }
    if (PyType_Check(object)) return Add('T') && AddType(reinterpret_cast<PyTypeObject*>(object));
    const bool list = PyList_CheckExact(object);
    if (nested || !(list || PyTuple_CheckExact(object))) return false;
    const Py_ssize_t length = list ? PyList_Size(object) : PyTuple_Size(object);
    bool known = AddPlain('l', length);
    for (Py_ssize_t i = 0; known && i < length; ++i) {
      known = AddValue(list ? PyList_GetItem(object, i) : PyTuple_GetItem(object, i), true);
    }
    return known;
  }

  bool Add(char tag, const void* data = nullptr, size_t size = 0) {
    if (size >= sizeof(bytes_) - size_) return false;
    bytes_[size_] = tag;
    if (size > 0) std::memcpy(bytes_ + size_ + 1, data, size);
    size_ += 1 + size;
    return true;
  }

 private:
  static constexpr int kMostArrays = 64;

  template <typename T>
  bool AddPlain(char tag, T value) {
    return Add(tag, &value, sizeof(value));
  }

  // Only NumPy's scalar types, which never die, so that no other can take the address.
  bool AddType(PyTypeObject* type) {
    if (!PyType_IsSubtype(type, &PyGenericArrType_Type)) return false;
    PyArray_Descr* const dtype = PyArray_DescrFromTypeObject(reinterpret_cast<PyObject*>(type));
    if (!dtype) PyErr_Clear();
    const bool own = dtype && dtype->typeobj == type;
    Py_XDECREF(reinterpret_cast<PyObject*>(dtype));
    return own && AddPlain('t', type);
  }

  // With the strides, the distance between two arrays decides whether they share an element.
  bool AddOverlaps(PyArrayObject* array, bool written) {
    Extent extent{PyArray_BYTES(array), PyArray_BYTES(array) + PyArray_ITEMSIZE(array), written};
    for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
      if (PyArray_DIM(array, axis) == 0) return true;
      const npy_intp reach = (PyArray_DIM(array, axis) - 1) * PyArray_STRIDE(array, axis);
      (reach < 0 ? extent.begin : extent.end) += reach;
    }
    for (int i = 0; i < arrays_; ++i) {
      const Extent& other = extents_[i];
      if ((written || other.written) && other.begin < extent.end && extent.begin < other.end &&
          !(AddPlain('o', i) && AddPlain('+', extent.begin - other.begin))) {
        return false;
      }
    }
    extents_[arrays_++] = extent;
    return true;
  }

  char bytes_[16384];
  size_t size_ = 0;
  Extent extents_[kMostArrays];
  int arrays_ = 0;
};

bool Describe(Key& key, PyObject* inputs, PyObject* out, PyObject* keywords, Masks masks) {
  auto [in_place, by_value] = masks;
  for (Py_ssize_t i = 0, n = PyTuple_Size(inputs); i < n; ++i, in_place >>= 1, by_value >>= 1) {
    if (!key.AddInput(PyTuple_GetItem(inputs, i), in_place & 1, by_value & 1)) return false;
  }
  if (out != Py_None) {
    if (!key.Add('>')) return false;
    for (Py_ssize_t i = 0, n = PyTuple_Size(out); i < n; ++i) {
      PyObject* const item = PyTuple_GetItem(out, i);
      if (!(item == Py_None ? key.Add('n') : key.AddArray(item, true, false))) return false;
    }
  }
  PyObject *name, *value;
  for (Py_ssize_t position = 0; keywords && PyDict_Next(keywords, &position, &name, &value);) {
    if (name != out_name && !(key.Add('=') && key.AddValue(name) && key.AddValue(value))) {
      return false;
    }
  }
  return true;
}

}  // namespace

PyObject* Signature(PyObject* inputs, PyObject* out, PyObject* keywords, Masks masks,
                    PyObject* target, PyObject* plan) {
  Key key;
  const PyObject* const scope[] = {target, plan};
  const bool known =
      key.Add('@', scope, sizeof(scope)) && Describe(key, inputs, out, keywords, masks);
  return known ? key.Bytes() : Py_NewRef(Py_None);
}

PyObject* Kinds(PyObject*, PyObject* const* args, Py_ssize_t count) {
  if (count != 3 || !PyTuple_Check(args[0]) || !PyTuple_Check(args[1]) || !PyTuple_Check(args[2])) {
    return PyErr_Format(PyExc_TypeError, "expected three tuples");
  }
  Key key;
  bool known = Describe(key, args[0], args[1], nullptr, {});
  for (Py_ssize_t i = 0, n = PyTuple_Size(args[2]); known && i < n; ++i) {
    known = key.AddValue(PyTuple_GetItem(args[2], i));
  }
  return known ? key.Bytes() : Py_NewRef(Py_None);
}
