// The base of every operator: it repeats a kind of call that Python has checked and planned once,
// or replays a recording of that planning on other sizes.
// A small kernel takes less time than a few lines of Python, so no line runs on the way to it.
#include "recordings.h"
#include "signature.h"

namespace {

struct Caller {
  PyObject head;
  PyObject* calls;  // Null until the first call.
  PyObject* families;
  PyObject* target;  // A function that gives the current one.
  Masks masks;
  int has_lists;
};

// The fields of `Call` in _call.py.
enum Field { kConverts, kOutputs, kCheck, kRun, kResults };

// The first of `Family` in _families.py.
enum FamilyField { kRecordings, kCalls };

PyObject* CallWith(PyObject* function, PyObject* argument) {
  if (Py_IS_TYPE(function, &PyCFunction_Type) && PyCFunction_GetFlags(function) == METH_O) {
    return PyCFunction_GetFunction(function)(PyCFunction_GetSelf(function), argument);
  }
  return PyObject_CallFunctionObjArgs(function, argument, nullptr);
}

// A recorded call has its program and its outputs' shapes in `replay`.
PyObject* Run(PyObject* call, const Replay* replay, PyObject* inputs, PyObject* out) {
  const npy_intp* shape = replay ? replay->shapes.data() : nullptr;
  PyObject* const converts = PyTuple_GetItem(call, kConverts);
  PyObject* const outputs = PyTuple_GetItem(call, kOutputs);
  const Py_ssize_t given = PyTuple_Size(inputs), declared = PyTuple_Size(converts);
  const Py_ssize_t count = declared + PyTuple_Size(outputs);
  const Owned arrays(PyTuple_New(count));
  if (!arrays) return nullptr;
  for (Py_ssize_t i = 0; i < count; ++i) {
    PyObject* array;
    if (i < declared) {
      PyObject* const convert = PyTuple_GetItem(converts, i);
      PyObject* const value = i < given ? PyTuple_GetItem(inputs, i) : Py_None;
      array = convert == Py_None ? Py_NewRef(value) : CallWith(convert, value);
    } else if (PyObject* const output = PyTuple_GetItem(outputs, i - declared);
               replay && PyArray_DescrCheck(output)) {
      array = NewArray(*shape, shape + 1, reinterpret_cast<PyArray_Descr*>(Py_NewRef(output)));
      shape += 1 + *shape;
    } else {
      array = PyLong_CheckExact(output) ? Py_XNewRef(PyTuple_GetItem(out, PyLong_AsSsize_t(output)))
              : output == Py_None       ? Py_NewRef(output)
                                        : PyObject_CallNoArgs(output);
    }
    if (!array) return nullptr;
    PyTuple_SetItem(arrays.get(), i, array);
  }

  if (PyObject* const check = PyTuple_GetItem(call, kCheck); check != Py_None) {
    const Owned converted(PyTuple_GetSlice(arrays.get(), 0, declared));
    if (!converted || !Owned(PyObject_Call(check, converted.get(), nullptr))) return nullptr;
  }
  const Owned ran(replay ? Run(replay->program, arrays.get())
                         : CallWith(PyTuple_GetItem(call, kRun), arrays.get()));
  if (!ran) return nullptr;

  PyObject* const indices = PyTuple_GetItem(call, kResults);
  const Py_ssize_t returned = PyTuple_Size(indices);
  PyObject* const results = PyTuple_New(returned);
  for (Py_ssize_t i = 0; results && i < returned; ++i) {
    const Py_ssize_t index = PyLong_AsSsize_t(PyTuple_GetItem(indices, i));
    PyObject* const array = PyTuple_GetItem(arrays.get(), index);
    const bool updated = index < given && array != Py_None;
    PyTuple_SetItem(results, i, Py_NewRef(updated ? PyTuple_GetItem(inputs, index) : array));
  }
  return results;
}

bool Start(PyObject* object) {
  Caller& self = *reinterpret_cast<Caller*>(object);
  const Owned parts(PyObject_CallMethod(object, "_start", nullptr));
  PyObject *calls, *families, *target;
  if (!parts ||
      !PyArg_ParseTuple(parts.get(), "O!O!OKKp", &PyDict_Type, &calls, &PyDict_Type, &families,
                        &target, &self.masks.in_place, &self.masks.by_value, &self.has_lists)) {
    return false;
  }
  if (!self.calls) {  // Another thread may have come first.
    self.target = Py_NewRef(target);
    self.families = Py_NewRef(families);
    self.calls = Py_NewRef(calls);
  }
  return true;
}

// Lets Python raise the pending error again, in the operator's name.
PyObject* Fail(PyObject* object) {
  PyObject *type, *error, *traceback;
  PyErr_Fetch(&type, &error, &traceback);
  PyErr_NormalizeException(&type, &error, &traceback);
  const Owned owned[] = {Owned(type), Owned(error), Owned(traceback)};
  if (traceback) PyException_SetTraceback(error, traceback);
  return PyObject_CallMethod(object, "_raise", "(O)", error);
}

PyObject* AsTuple(PyObject* out) {
  if (!out || out == Py_None) return Py_NewRef(Py_None);
  if (PyTuple_CheckExact(out)) return Py_NewRef(out);
  return PyTuple_Check(out) || PyList_Check(out) ? PySequence_Tuple(out) : PyTuple_Pack(1, out);
}

// The same items with each list as a tuple, which no other thread can change under a kernel.
PyObject* Freeze(PyObject* items) {
  if (items == Py_None) return Py_NewRef(items);
  Owned frozen(PyTuple_New(PyTuple_Size(items)));
  for (Py_ssize_t i = 0; frozen && i < PyTuple_Size(items); ++i) {
    PyObject* item = PyTuple_GetItem(items, i);
    item = PyList_Check(item) || PyTuple_Check(item) ? PySequence_Tuple(item) : Py_NewRef(item);
    if (!item) return nullptr;
    PyTuple_SetItem(frozen.get(), i, item);
  }
  return frozen.release();
}

// With no plan, `target` is null too.
PyObject* Dispatch(PyObject* object, PyObject* inputs, PyObject* given_out, PyObject* keywords,
                   PyObject* target, PyObject* plan) {
  const Caller& self = *reinterpret_cast<Caller*>(object);
  if (!self.calls && !Start(object)) return nullptr;
  const Owned scope(target ? Py_NewRef(target) : PyObject_CallNoArgs(self.target));
  Owned out(scope ? AsTuple(given_out) : nullptr), frozen;
  if (out && self.has_lists) {
    frozen.reset(inputs = Freeze(inputs));
    out.reset(frozen ? Freeze(out.get()) : nullptr);
  }
  if (!out) return nullptr;
  Kind kind;
  const bool known = kind.Describe(inputs, out.get(), keywords, self.masks, scope.get(), plan);
  const Owned key(known ? kind.Key() : Py_NewRef(Py_None));
  if (!key) return nullptr;
  Owned call(Py_XNewRef(PyDict_GetItemWithError(self.calls, key.get())));
  std::shared_ptr<const Replay> replay;
  if (!call) {
    const Owned name(known && kind.has_family ? kind.Family() : Py_NewRef(Py_None));
    if (!name) return nullptr;
    PyObject* const family = PyDict_GetItemWithError(self.families, name.get());
    if (family) replay = Find(PyTuple_GetItem(family, kRecordings), kind.sizes.data());
    if (replay) {
      call.reset(Py_XNewRef(PyList_GetItem(PyTuple_GetItem(family, kCalls), replay->recording)));
    } else {
      call.reset(PyObject_CallMethod(object, "_prepare", "OOy#OOOOO", key.get(), name.get(),
                                     kind.sizes.data(),
                                     Py_ssize_t(kind.sizes.size() * sizeof(int64_t)), scope.get(),
                                     inputs, out.get(), keywords ? keywords : Py_None, plan));
    }
  }
  PyObject* const results = call ? Run(call.get(), replay.get(), inputs, out.get()) : nullptr;
  return results ? results : Fail(object);
}

PyObject* Launch(PyObject* object, PyObject* args) {
  PyObject *target, *plan, *inputs, *outputs;
  if (!PyArg_ParseTuple(args, "OOO!O", &target, &plan, &PyTuple_Type, &inputs, &outputs)) {
    return nullptr;
  }
  return Dispatch(object, inputs, outputs, nullptr, target, plan);
}

// The dictionaries can lead back to the operator. Their own `clear` breaks such a cycle.
int Traverse(PyObject* object, visitproc visit, void* arg) {
  Py_VISIT(reinterpret_cast<PyObject*>(Py_TYPE(object)));
  Py_VISIT(reinterpret_cast<Caller*>(object)->calls);
  Py_VISIT(reinterpret_cast<Caller*>(object)->families);
  return 0;
}

void Deallocate(PyObject* object) {
  PyObject* const type = reinterpret_cast<PyObject*>(Py_TYPE(object));
  PyObject_GC_UnTrack(object);
  Py_XDECREF(reinterpret_cast<Caller*>(object)->calls);
  Py_XDECREF(reinterpret_cast<Caller*>(object)->families);
  Py_XDECREF(reinterpret_cast<Caller*>(object)->target);
  PyObject_GC_Del(object);
  Py_DECREF(type);
}

PyMethodDef methods[] = {{"_launch", Launch, METH_VARARGS, nullptr}, {}};

PyType_Slot slots[] = {
    {Py_tp_call, reinterpret_cast<void*>(CallOperator)},
    {Py_tp_methods, methods},
    {Py_tp_traverse, reinterpret_cast<void*>(Traverse)},
    {Py_tp_dealloc, reinterpret_cast<void*>(Deallocate)},
    {},
};

PyType_Spec spec = {"ascops._native.Caller", sizeof(Caller), 0,
                    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};

}  // namespace

PyObject* out_name;

PyObject* CallOperator(PyObject* object, PyObject* inputs, PyObject* keywords) {
  PyObject* const out = keywords ? PyDict_GetItemWithError(keywords, out_name) : nullptr;
  return Dispatch(object, inputs, out, keywords, nullptr, Py_None);
}

PyObject* MakeCallerType() {
  out_name = PyUnicode_InternFromString("out");
  return out_name ? PyType_FromSpec(&spec) : nullptr;
}
