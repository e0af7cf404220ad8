// The key of the call cache. It holds everything about a call's arguments that the core checks or
// plans from, so a call whose key has been seen before needs none of that again.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "native.h"

namespace {

// The bytes from an array's lowest element to the end of its highest.
struct Extent {
  const char* begin;
  const char* end;
  int index;
  bool written;
};

// Plain values that lie on the stack, unless lists of tensors make them many.
template <typename T, size_t kFew>
class Pile {
 public:
  Pile() {}
  Pile(const Pile&) = delete;
  ~Pile() {
    if (data_ != few_) std::free(data_);
  }

  T* data() const { return data_; }
  size_t size() const { return size_; }

  // Room for `count` more, or null.
  T* Append(size_t count) {
    if (count > room_ - size_ && !Grow(size_ + count)) return nullptr;
    size_ += count;
    return data_ + size_ - count;
  }

 private:
  static constexpr size_t kMostBytes = 4 << 20;

  __attribute__((noinline)) bool Grow(size_t needed) {
    if (needed > kMostBytes / sizeof(T)) return false;
    T* const larger = static_cast<T*>(std::malloc(4 * needed * sizeof(T)));
    if (!larger) return false;
    std::copy_n(data_, size_, larger);
    if (data_ != few_) std::free(data_);
    data_ = larger;
    room_ = 4 * needed;
    return true;
  }

  T* data_ = few_;
  size_t size_ = 0, room_ = kFew;
  T few_[kFew];
};

template <typename T>
char* Put(char* place, const T& value) {
  std::memcpy(place, &value, sizeof(value));
  return place + sizeof(value);
}

// Each Add returns false for what a key cannot describe. Such a call takes the long way each time.
class Key {
 public:
  // Calls often come in runs of one kind, and the last key already knows its hash.
  PyObject* Bytes() const {
    static Owned& last = *new Owned;  // The GIL guards it, and it outlives the interpreter.
    if (!last || size_t(PyBytes_Size(last.get())) != bytes_.size() ||
        std::memcmp(PyBytes_AsString(last.get()), bytes_.data(), bytes_.size()) != 0) {
      last.reset(PyBytes_FromStringAndSize(bytes_.data(), bytes_.size()));
    }
    return Py_XNewRef(last.get());
  }

  bool AddArray(PyObject* object, bool written, bool by_value) {
    if (!PyArray_CheckExact(object)) return false;
    auto* const array = reinterpret_cast<PyArrayObject*>(object);
    if (PyArray_ISBYTESWAPPED(array)) return false;
    const int rank = PyArray_NDIM(array);
    const int flags = PyArray_FLAGS(array) & (NPY_ARRAY_ALIGNED | NPY_ARRAY_WRITEABLE);
    const int header[] = {PyArray_TYPE(array), rank, flags};
    char* place = bytes_.Append(1 + sizeof(header) + 2 * rank * sizeof(npy_intp));
    if (!place) return false;
    place = Put(Put(place, 'a'), header);
    for (int axis = 0; axis < rank; ++axis) {
      place = Put(Put(place, PyArray_DIM(array, axis)), PyArray_STRIDE(array, axis));
    }
    return AddExtent(array, written) &&
           (!by_value ||
            (PyArray_IS_C_CONTIGUOUS(array) && PyArray_NBYTES(array) <= kMostValueBytes &&
             Add('v', PyArray_DATA(array), PyArray_NBYTES(array))));
  }

  bool AddList(PyObject* list, bool written) {
    const Owned items(PySequence_Tuple(list));
    if (!items) PyErr_Clear();
    const Py_ssize_t length = items ? PyTuple_Size(items.get()) : 0;
    bool known = items && AddPlain('[', length);
    for (Py_ssize_t i = 0; known && i < length; ++i) {
      known = AddArray(PyTuple_GetItem(items.get(), i), written, false);
    }
    return known;
  }

  bool AddOutput(PyObject* object) {
    if (object == Py_None) return Add('n');
    const bool list = PyTuple_CheckExact(object) || PyList_CheckExact(object);
    return list ? AddList(object, true) : AddArray(object, true, false);
  }

  // With the strides, the distance between two arrays decides whether they share an element.
  bool AddOverlaps() {
    Extent *const first = extents_.data(), *const last = first + extents_.size();
    std::sort(first, last, [](const Extent& a, const Extent& b) { return a.begin < b.begin; });
    for (const Extent* a = first; a < last; ++a) {
      for (const Extent* b = a + 1; b < last && b->begin < a->end; ++b) {
        const ptrdiff_t meeting[] = {a->index, b->index, b->begin - a->begin};
        if ((a->written || b->written) && !Add('o', meeting, sizeof(meeting))) return false;
      }
    }
    return true;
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
      if (length > 0 && PyArray_Check(PyTuple_GetItem(items.get(), 0))) {
        return AddList(items.get(), written);
      }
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
    char* const place = bytes_.Append(1 + size);
    if (!place) return false;
    *place = tag;
    if (size > 0) std::memcpy(place + 1, data, size);
    return true;
  }

 private:
  static constexpr npy_intp kMostValueBytes = 16384;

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

  bool AddExtent(PyArrayObject* array, bool written) {
    char* const data = PyArray_BYTES(array);
    Extent extent{data, data + PyArray_ITEMSIZE(array), int(extents_.size()), written};
    for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
      if (PyArray_DIM(array, axis) == 0) return true;
      const npy_intp reach = (PyArray_DIM(array, axis) - 1) * PyArray_STRIDE(array, axis);
      (reach < 0 ? extent.begin : extent.end) += reach;
    }
    Extent* const place = extents_.Append(1);
    if (place) *place = extent;
    return place;
  }

  Pile<char, 4096> bytes_;
  Pile<Extent, 32> extents_;
};

bool Describe(Key& key, PyObject* inputs, PyObject* out, PyObject* keywords, Masks masks) {
  auto [in_place, by_value] = masks;
  for (Py_ssize_t i = 0, n = PyTuple_Size(inputs); i < n; ++i, in_place >>= 1, by_value >>= 1) {
    if (!key.AddInput(PyTuple_GetItem(inputs, i), in_place & 1, by_value & 1)) return false;
  }
  if (out != Py_None) {
    if (!key.Add('>')) return false;
    for (Py_ssize_t i = 0, n = PyTuple_Size(out); i < n; ++i) {
      if (!key.AddOutput(PyTuple_GetItem(out, i))) return false;
    }
  }
  PyObject *name, *value;
  for (Py_ssize_t position = 0; keywords && PyDict_Next(keywords, &position, &name, &value);) {
    if (name != out_name && !(key.Add('=') && key.AddValue(name) && key.AddValue(value))) {
      return false;
    }
  }
  return key.AddOverlaps();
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
