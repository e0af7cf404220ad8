// Calls an operator on PyTorch's tensors, without its dispatcher, while nothing watches.
#include <algorithm>

#include "dlpack.h"
#include "native.h"

namespace {

constexpr int kMostRank = 8;

// The arguments of `know_torch`. They are kept for good.
struct {
  PyObject *routes, *tensor, *parameter, *data, *watchers, *forward_ad, *is_grad_enabled;
  PyObject *increment_version, *as_tensors;
  PyArray_Descr* bfloat16;
  const dlpack::Exchange* exchange;
} torch;

// The fields of `Route` in torch/_shortcut.py.
enum Field { kOperator, kReturned, kWritten, kOwnAttrs };

#define NAME(text)                                                  \
  [] {                                                              \
    static PyObject* const name = PyUnicode_InternFromString(text); \
    return name;                                                    \
  }()

Owned Get(PyObject* object, PyObject* name) { return Owned(PyObject_GetAttr(object, name)); }

// A method of no arguments. Python takes as long to find one of PyTorch's as that takes to answer.
class Method {
 public:
  explicit Method(const char* name) : name_(PyUnicode_InternFromString(name)) {}

  // The objects must all be of one of PyTorch's native types.
  Owned operator()(PyObject* object) {
    if (function_) return Owned(function_(object, nullptr));
    const Owned bound = Get(object, name_);
    if (!bound) return nullptr;
    if (PyCFunction_Check(bound.get()) && PyCFunction_GetSelf(bound.get()) == object &&
        PyCFunction_GetFlags(bound.get()) == METH_NOARGS) {
      function_ = PyCFunction_GetFunction(bound.get());
    }
    return Owned(PyObject_CallNoArgs(bound.get()));
  }

 private:
  PyObject* const name_;
  PyCFunction function_ = nullptr;
};

bool IsWatched() {
  for (Py_ssize_t i = 0, count = PyTuple_Size(torch.watchers); i < count; ++i) {
    const Owned answer(PyObject_CallNoArgs(PyTuple_GetItem(torch.watchers, i)));
    if (!answer || PyObject_IsTrue(answer.get()) != 0) return true;
  }
  const Owned level = Get(torch.forward_ad, NAME("_current_level"));
  return !level || PyLong_AsLong(level.get()) >= 0;
}

// A new reference, or null. There is no complex type, since such a tensor may be a conjugated view.
PyArray_Descr* DtypeOf(const dlpack::Tensor& view) {
  constexpr int kTypes[][4] = {{NPY_INT8, NPY_INT16, NPY_INT32, NPY_INT64},
                               {NPY_UINT8, NPY_UINT16, NPY_UINT32, NPY_UINT64},
                               {NPY_NOTYPE, NPY_FLOAT16, NPY_FLOAT32, NPY_FLOAT64}};
  const int width = __builtin_ctz(view.bits) - 3;
  if (view.lanes != 1 || width < 0 || width > 3) return nullptr;
  if (view.code == dlpack::kBool) return PyArray_DescrFromType(NPY_BOOL);
  if (view.code == dlpack::kBfloat) {
    Py_INCREF(reinterpret_cast<PyObject*>(torch.bfloat16));
    return torch.bfloat16;
  }
  const bool known = view.code <= dlpack::kFloat && kTypes[view.code][width] != NPY_NOTYPE;
  return known ? PyArray_DescrFromType(kTypes[view.code][width]) : nullptr;
}

bool IsPlain(PyObject* object) {
  PyObject* const type = reinterpret_cast<PyObject*>(Py_TYPE(object));
  return type == torch.tensor || type == torch.parameter;
}

// Null if the tensor is in any way unusual.
PyObject* AsArray(PyObject* tensor, bool recording) {
  static Method is_neg("is_neg"), storage_of("untyped_storage");
  static Method data_ptr("data_ptr"), nbytes("nbytes");
  dlpack::Tensor view;
  if ((recording && Get(tensor, NAME("requires_grad")).get() != Py_False) ||
      Get(tensor, NAME("is_cpu")).get() != Py_True || is_neg(tensor).get() != Py_False) {
    return nullptr;
  }
  // The tensor may be given another storage, and that one may have been freed, as FSDP does.
  Owned storage, start, bytes;
  if (!((storage = storage_of(tensor)) && (start = data_ptr(storage.get())) &&
        (bytes = nbytes(storage.get()))) ||
      torch.exchange->view(tensor, &view) != 0 || view.rank > kMostRank) {
    return nullptr;
  }
  char* const data = static_cast<char*>(view.data) + view.byte_offset;
  char* const first = static_cast<char*>(PyLong_AsVoidPtr(start.get()));
  const npy_intp item = view.bits / 8;
  npy_intp shape[kMostRank], strides[kMostRank], reach = data - first + item;
  for (int axis = 0; axis < view.rank; ++axis) {
    shape[axis] = view.shape[axis];
    strides[axis] = view.strides[axis] * item;
    reach += (shape[axis] - 1) * strides[axis];
  }
  const bool empty = std::count(shape, shape + view.rank, 0) > 0;
  if (!empty && (!first || reach > PyLong_AsSsize_t(bytes.get()))) return nullptr;
  PyArray_Descr* const dtype = DtypeOf(view);
  return dtype ? ArrayOn(storage.get(), empty ? nullptr : data, view.rank, shape, strides, dtype)
               : nullptr;
}

// Null, with or without an error, if they need the dispatcher.
Owned AsArrays(PyObject* tensors, bool but_for_autograd) {
  if (!torch.exchange || IsWatched()) return nullptr;
  const Owned recording(but_for_autograd ? Py_NewRef(Py_False)
                                         : PyObject_CallNoArgs(torch.is_grad_enabled));
  const Py_ssize_t count = PyTuple_Size(tensors);
  Owned arrays(recording ? PyTuple_New(count) : nullptr);
  for (Py_ssize_t i = 0; arrays && i < count; ++i) {
    PyObject* item = PyTuple_GetItem(tensors, i);
    if (IsPlain(item)) {
      item = AsArray(item, recording.get() == Py_True);
    } else if (reinterpret_cast<PyObject*>(Py_TYPE(item)) == torch.data) {
      item = Py_XNewRef(PyTuple_GetItem(item, 0));
    } else {
      item = item == Py_None ? Py_NewRef(item) : nullptr;
    }
    if (!item) return nullptr;
    PyTuple_SetItem(arrays.get(), i, item);
  }
  return arrays;
}

// The dispatcher will raise again whatever an unusual tensor has raised.
PyObject* Decline() {
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return nullptr;
  PyErr_Clear();
  Py_RETURN_NONE;
}

struct Export {
  dlpack::Managed managed;
  int64_t shape[kMostRank], strides[kMostRank];
};

// PyTorch calls it on any thread, with or without the GIL.
void EndExport(dlpack::Managed* managed) {
  if (Py_IsInitialized()) {
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(static_cast<PyObject*>(managed->owner));
    PyGILState_Release(state);
  }
  delete reinterpret_cast<Export*>(managed);
}

PyObject* AsTensor(PyObject* output) {
  if (output == Py_None) return Py_NewRef(output);
  auto* const array = reinterpret_cast<PyArrayObject*>(output);
  const bool floats = PyArray_CheckExact(output) && PyArray_ISCARRAY(array) &&
                      PyArray_SIZE(array) > 0 &&
                      (PyArray_TYPE(array) == NPY_FLOAT32 || PyArray_TYPE(array) == NPY_FLOAT16 ||
                       PyArray_DESCR(array) == torch.bfloat16);
  if (!floats) return PyObject_CallFunctionObjArgs(torch.as_tensors, output, nullptr);
  auto* const made = new Export;
  const int rank = PyArray_NDIM(array);
  const auto code = PyArray_DESCR(array) == torch.bfloat16 ? dlpack::kBfloat : dlpack::kFloat;
  const uint8_t bits = 8 * PyArray_ITEMSIZE(array);
  const dlpack::Tensor view{PyArray_DATA(array), dlpack::kCpu,  0, rank, code, bits, 1,
                            made->shape,         made->strides, 0};
  made->managed = {dlpack::kMajor, 0, Py_NewRef(output), EndExport, 0, view};
  for (int64_t axis = rank - 1, stride = 1; axis >= 0; stride *= made->shape[axis--]) {
    made->shape[axis] = PyArray_DIM(array, axis);
    made->strides[axis] = stride;
  }
  void* tensor;
  const bool failed = torch.exchange->import_managed(&made->managed, &tensor) != 0;
  return failed ? nullptr : static_cast<PyObject*>(tensor);
}

PyObject* At(PyObject* items, PyObject* indices, Py_ssize_t i) {
  return PyTuple_GetItem(items, PyLong_AsSsize_t(PyTuple_GetItem(indices, i)));
}

bool MarkWritten(PyObject* tensors, PyObject* written) {
  for (Py_ssize_t i = 0; i < PyTuple_Size(written); ++i) {
    if (PyLong_AsSsize_t(PyTuple_GetItem(written, i)) >= PyTuple_Size(tensors)) break;
    PyObject* const tensor = At(tensors, written, i);
    if (tensor != Py_None &&
        !Owned(PyObject_CallFunction(torch.increment_version, "((O))", tensor))) {
      return false;
    }
  }
  return true;
}

}  // namespace

PyObject* KnowTorch(PyObject*, PyObject* args) {
  PyObject* capsule;
  if (!PyArg_ParseTuple(args, "O!OOOO!OOOOO!O", &PyDict_Type, &torch.routes, &torch.tensor,
                        &torch.parameter, &torch.data, &PyTuple_Type, &torch.watchers,
                        &torch.forward_ad, &torch.is_grad_enabled, &torch.increment_version,
                        &torch.as_tensors, &PyArrayDescr_Type, &torch.bfloat16, &capsule)) {
    return nullptr;
  }
  Py_INCREF(args);
  auto* exchange = static_cast<dlpack::Exchange*>(PyCapsule_GetPointer(capsule, dlpack::kExchange));
  if (!exchange) return nullptr;
  torch.exchange = exchange->major == dlpack::kMajor && exchange->view ? exchange : nullptr;
  Py_RETURN_NONE;
}

PyObject* BorrowPlain(PyObject*, PyObject* tensor) {
  PyObject* const array = torch.exchange && IsPlain(tensor) ? AsArray(tensor, false) : nullptr;
  return array ? array : Decline();
}

PyObject* BorrowUnwatched(PyObject*, PyObject* const* args, Py_ssize_t count) {
  if (count != 2 || !PyTuple_Check(args[0])) {
    return PyErr_Format(PyExc_TypeError, "expected tensors and a bool");
  }
  Owned arrays = AsArrays(args[0], args[1] == Py_True);
  return arrays ? arrays.release() : Decline();
}

PyObject* CallUnwatched(PyObject*, PyObject* const* args, Py_ssize_t count) {
  if (count != 4 || !PyTuple_Check(args[1]) || !PyDict_Check(args[2])) {
    return PyErr_Format(PyExc_TypeError, "expected a name, tensors, attributes and a bool");
  }
  PyObject *const tensors = args[1], *const name = args[0];
  const Owned route(Py_XNewRef(PyDict_GetItemWithError(torch.routes, name)));
  const Owned arrays = route ? AsArrays(tensors, false) : nullptr;
  if (!arrays) return Decline();
  const auto field = [&](Field index) { return PyTuple_GetItem(route.get(), index); };
  const Owned attrs(field(kOwnAttrs) == Py_None
                        ? Py_NewRef(args[2])
                        : PyObject_CallFunctionObjArgs(field(kOwnAttrs), args[2], nullptr));
  const Owned outputs(attrs ? CallOperator(field(kOperator), arrays.get(), attrs.get()) : nullptr);
  if (!outputs || !MarkWritten(tensors, field(kWritten))) return nullptr;
  PyObject* const returned = field(kReturned);
  const Py_ssize_t size = PyTuple_Size(returned);
  if (size == 1 || args[3] == Py_True) return AsTensor(At(outputs.get(), returned, 0));
  Owned results(PyTuple_New(size));
  for (Py_ssize_t i = 0; results && i < size; ++i) {
    PyObject* const tensor = AsTensor(At(outputs.get(), returned, i));
    if (!tensor) return nullptr;
    PyTuple_SetItem(results.get(), i, tensor);
  }
  return results.release();
}
