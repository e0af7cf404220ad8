// Builds the keys of calls.
#include "signature.h"

#include <algorithm>
#include <cstring>

namespace {

// The bytes from an array's lowest element to the end of its highest.
struct Extent {
  const char* begin;
  const char* end;
  int index;
  bool written;
  PyArrayObject* array;
};

// Calls often come in runs of one kind, and the last key already knows its hash.
PyObject* Reuse(PyObject*& last, const char* bytes, size_t size) {
  if (!last || size_t(PyBytes_Size(last)) != size ||
      std::memcmp(PyBytes_AsString(last), bytes, size) != 0) {
    Py_XDECREF(last);
    last = PyBytes_FromStringAndSize(bytes, size);
  }
  return Py_XNewRef(last);
}

bool AreSame(PyArrayObject* a, PyArrayObject* b) {
  return PyArray_DATA(a) == PyArray_DATA(b) && PyArray_SAMESHAPE(a, b) &&
         PyArray_IS_C_CONTIGUOUS(a) && PyArray_IS_C_CONTIGUOUS(b);
}

// Each Add returns false for what a key cannot describe. Such a call takes the long way each time.
class Builder {
 public:
  explicit Builder(Kind& kind) : kind_(kind) {}

  bool AddArray(PyObject* object, bool written, bool by_value) {
    if (!PyArray_CheckExact(object)) return false;
    auto* const array = reinterpret_cast<PyArrayObject*>(object);
    if (PyArray_ISBYTESWAPPED(array)) return false;
    const int rank = PyArray_NDIM(array);
    const npy_intp item = PyArray_ITEMSIZE(array);
    const bool dense = PyArray_IS_C_CONTIGUOUS(array);
    int64_t* const sizes = kind_.sizes.Append(2 * rank);
    if (!sizes) return false;
    bool empty = false, odd = item == 0 || (item & (item - 1)) != 0;
    for (int axis = 0; axis < rank; ++axis) {
      const npy_intp stride = PyArray_STRIDE(array, axis);
      sizes[axis] = PyArray_DIM(array, axis);
      sizes[rank + axis] = dense || odd ? 0 : stride >> __builtin_ctzll(item);
      empty |= sizes[axis] == 0;
      odd |= (stride & (item - 1)) != 0 || (stride < 0 && !dense);
    }
    if (written && (odd || !dense)) kind_.has_family = false;
    if (odd && !AddRest(PyArray_STRIDES(array), rank * sizeof(npy_intp))) return false;
    constexpr int kFlags = NPY_ARRAY_ALIGNED | NPY_ARRAY_WRITEABLE | NPY_ARRAY_C_CONTIGUOUS;
    const int16_t header[] = {int16_t(PyArray_TYPE(array)), int16_t(PyArray_FLAGS(array) & kFlags),
                              int16_t(rank << 2 | odd << 1 | empty)};
    return Add('a', header, sizeof(header)) && (empty || AddExtent(array, written)) &&
           (!by_value || AddValues(array));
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
        if (!a->written && !b->written) continue;
        const ptrdiff_t meeting[] = {a->index, b->index, b->begin - a->begin};
        if (!Add('o', meeting, sizeof(meeting))) return false;
        if (AreSame(a->array, b->array)) {
          if (!Add('s')) return false;
        } else {
          kind_.has_family = false;
        }
      }
    }
    return true;
  }

  // Ends the key with what a family leaves open.
  bool Finish() {
    kind_.family_bytes = kind_.bytes.size();
    return Add('#', kind_.sizes.data(), kind_.sizes.size() * sizeof(int64_t)) &&
           Add('+', rest_.data(), rest_.size());
  }

  // An input's number is data, and only its type shapes the call, unless the plan needs its value.
  bool AddInput(PyObject* object, bool written, bool by_value) {
    if (PyArray_CheckExact(object)) return AddArray(object, written, by_value);
    if (!by_value && PyFloat_Check(object)) return Add('F');
    if (!by_value && PyLong_CheckExact(object)) return Add('I');
    if (!by_value && PyArray_IsScalar(object, Number)) return AddType(Py_TYPE(object));
    if (PyTuple_CheckExact(object) || PyList_CheckExact(object)) {
      const Owned items(PySequence_Tuple(object));
      bool ints = bool(items);
      const Py_ssize_t length = ints ? PyTuple_Size(items.get()) : 0;
      for (Py_ssize_t i = 0; ints && i < length; ++i) {
        ints = PyLong_CheckExact(PyTuple_GetItem(items.get(), i));
      }
      if (ints) return by_value ? AddInts(items.get()) : AddPlain('L', length);
      if (by_value) return false;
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
    char* const place = kind_.bytes.Append(1 + size);
    if (!place) return false;
    *place = tag;
    if (size > 0) std::memcpy(place + 1, data, size);
    return true;
  }

 private:
  static constexpr npy_intp kMostValueBytes = 16384;
  static constexpr npy_intp kFirstValues = 8;

  template <typename T>
  bool AddPlain(char tag, T value) {
    return Add(tag, &value, sizeof(value));
  }

  bool AddRest(const void* data, size_t size) {
    char* const place = rest_.Append(size);
    if (place && size > 0) std::memcpy(place, data, size);
    return place;
  }

  bool AddValues(PyArrayObject* array) {
    const npy_intp count = PyArray_SIZE(array), item = PyArray_ITEMSIZE(array);
    if (!PyArray_IS_C_CONTIGUOUS(array) || count * item > kMostValueBytes) return false;
    const void* const data = PyArray_DATA(array);
    if (PyArray_ISSIGNED(array) && PyArray_ISALIGNED(array)) {
      if (item == 8) return AddValues(static_cast<const int64_t*>(data), count);
      if (item == 4) return AddValues(static_cast<const int32_t*>(data), count);
    }
    kind_.has_family = false;
    return AddRest(data, count * item);
  }

  // As an array of one axis.
  bool AddInts(PyObject* items) {
    const Py_ssize_t count = PyTuple_Size(items);
    Pile<int64_t, 64> ints;
    int64_t *const values = ints.Append(count), *const sizes = kind_.sizes.Append(2);
    if (!values || !sizes || count * 8 > kMostValueBytes) return false;
    sizes[0] = count;
    sizes[1] = 0;
    int overflow = 0;
    for (Py_ssize_t i = 0; !overflow && i < count; ++i) {
      values[i] = PyLong_AsLongLongAndOverflow(PyTuple_GetItem(items, i), &overflow);
    }
    return !overflow && Add('V') && AddValues(values, count);
  }

  template <typename T>
  bool AddValues(const T* values, npy_intp count) {
    int64_t* const sizes = kind_.sizes.Append(3 + kFirstValues);
    if (!sizes) return false;
    int64_t least = count ? values[0] : 0, most = least, total = 0;
    for (npy_intp i = 0; i < count; ++i) {
      least = std::min<int64_t>(least, values[i]);
      most = std::max<int64_t>(most, values[i]);
      if (__builtin_add_overflow(total, values[i], &total)) kind_.has_family = false;
    }
    sizes[0] = least;
    sizes[1] = most;
    sizes[2] = total;
    for (npy_intp i = 0; i < kFirstValues; ++i) sizes[3 + i] = i < count ? values[i] : 0;
    return count <= kFirstValues || AddRest(values, count * sizeof(T));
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
    Extent extent{data, data + PyArray_ITEMSIZE(array), int(extents_.size()), written, array};
    for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
      const npy_intp reach = (PyArray_DIM(array, axis) - 1) * PyArray_STRIDE(array, axis);
      (reach < 0 ? extent.begin : extent.end) += reach;
    }
    Extent* const place = extents_.Append(1);
    if (place) *place = extent;
    return place;
  }

  Kind& kind_;
  Pile<char, 256> rest_;
  Pile<Extent, 32> extents_;
};

bool AddArguments(Builder& key, PyObject* inputs, PyObject* out, PyObject* keywords, Masks masks) {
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

bool Kind::Describe(PyObject* inputs, PyObject* out, PyObject* keywords, Masks masks,
                    PyObject* target, PyObject* plan) {
  Builder key(*this);
  const PyObject* const scope[] = {target, plan};
  has_family = plan == Py_None;
  return key.Add('@', scope, sizeof(scope)) && AddArguments(key, inputs, out, keywords, masks) &&
         key.Finish();
}

PyObject* Kind::Key() const {
  static PyObject* last;  // The GIL guards it.
  return Reuse(last, bytes.data(), bytes.size());
}

PyObject* Kind::Family() const {
  static PyObject* last;
  return Reuse(last, bytes.data(), family_bytes);
}

PyObject* Kinds(PyObject*, PyObject* const* args, Py_ssize_t count) {
  if (count != 3 || !PyTuple_Check(args[0]) || !PyTuple_Check(args[1]) || !PyTuple_Check(args[2])) {
    return PyErr_Format(PyExc_TypeError, "expected three tuples");
  }
  Kind kind;
  Builder key(kind);
  bool known = AddArguments(key, args[0], args[1], nullptr, {});
  for (Py_ssize_t i = 0, n = PyTuple_Size(args[2]); known && i < n; ++i) {
    known = key.AddValue(PyTuple_GetItem(args[2], i));
  }
  return known && key.Finish() ? kind.Key() : Py_NewRef(Py_None);
}
