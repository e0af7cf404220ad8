// Makes and runs programs.
#include "program.h"

#include <algorithm>

namespace {

constexpr int kMostBuffers = 128;
constexpr Py_ssize_t kLine = 64;
constexpr Py_ssize_t kLargeScratch = 1 << 18;
constexpr Py_ssize_t kSmallWorkspace = 2048;  // It lies on the stack.

// `done` counts the steps that ran to their end.
pool::Outcome RunSteps(const Program& program, void* const* buffers, int& done) {
  for (const Step& step : program.steps) {
    void* arguments[kMostBuffers];
    void** next = arguments;
    for (const unsigned char index : step.arguments) *next++ = buffers[index];
    const pool::Launch launch{
        step.kernel, arguments, step.tiling.data(), step.cores, static_cast<size_t>(step.ub_bytes),
        step.cube};
    const pool::Outcome outcome = pool::Run(launch, program.threads);
    if (outcome.end != pool::Outcome::kDone) return outcome;
    ++done;
  }
  return {pool::Outcome::kDone, 0};
}

// A list of arrays as AscendC's ListTensorDesc reads it. That class takes one rank for all, so a
// shape of fewer axes gets leading ones.
std::vector<uint64_t> TableOf(PyObject* list) {
  const auto member = [&](Py_ssize_t i) {
    return reinterpret_cast<PyArrayObject*>(PyTuple_GetItem(list, i));
  };
  const Py_ssize_t count = PyTuple_Size(list);
  int rank = 1;
  for (Py_ssize_t i = 0; i < count; ++i) rank = std::max(rank, PyArray_NDIM(member(i)));
  const size_t pointers = 1 + count * (1 + rank);
  std::vector<uint64_t> table(pointers + count, 1);
  table[0] = pointers * sizeof(uint64_t);
  for (Py_ssize_t i = 0; i < count; ++i) {
    PyArrayObject* const array = member(i);
    uint64_t* const entry = &table[1 + i * (1 + rank)];
    entry[0] = uint64_t(i) << 32 | rank;
    std::copy_n(PyArray_DIMS(array), PyArray_NDIM(array), entry + 1 + rank - PyArray_NDIM(array));
    table[pointers + i] = reinterpret_cast<uintptr_t>(PyArray_DATA(array));
  }
  return table;
}

Program* Unwrap(PyObject* capsule) {
  return static_cast<Program*>(PyCapsule_GetPointer(capsule, nullptr));
}

PyObject* RunCapsule(PyObject* self, PyObject* arrays) { return Run(*Unwrap(self), arrays); }

PyMethodDef run_method = {"run", RunCapsule, METH_O, nullptr};

}  // namespace

PyObject* Run(const Program& program, PyObject* arrays) {
  if (!PyTuple_Check(arrays) || PyTuple_Size(arrays) != program.arrays) {
    return PyErr_Format(PyExc_TypeError, "expected a tuple of %zd arrays", program.arrays);
  }
  if (!program.brief && !NoticeTorch()) return nullptr;
  void* buffers[kMostBuffers];
  std::vector<std::vector<uint64_t>> tables;
  for (Py_ssize_t i = 0; i < program.arrays; ++i) {
    PyObject* array = PyTuple_GetItem(arrays, i);
    if (PyArray_Check(array)) {
      buffers[i] = PyArray_DATA(reinterpret_cast<PyArrayObject*>(array));
    } else {
      buffers[i] = PyTuple_Check(array) ? tables.emplace_back(TableOf(array)).data() : nullptr;
    }
  }
  alignas(kLine) char small[kSmallWorkspace];
  PyObject* workspace = nullptr;
  char* start = small;
  if (program.workspace_bytes > kSmallWorkspace) {
    npy_intp bytes = program.workspace_bytes + kLine - 1;
    workspace = NewArray(1, &bytes, PyArray_DescrFromType(NPY_UINT8));
    if (!workspace) return nullptr;
    start = PyArray_BYTES(reinterpret_cast<PyArrayObject*>(workspace));
    start += -reinterpret_cast<uintptr_t>(start) % kLine;
  }
  void** next = buffers + program.arrays;
  for (const Py_ssize_t offset : program.scratch) *next++ = offset < 0 ? nullptr : start + offset;
  PyThreadState* const state = program.brief ? nullptr : PyEval_SaveThread();
  int done = 0;
  const pool::Outcome outcome = RunSteps(program, buffers, done);
  if (state) PyEval_RestoreThread(state);
  Py_XDECREF(workspace);
  if (outcome.end == pool::Outcome::kNoMemory) return PyErr_NoMemory();
  if (outcome.end == pool::Outcome::kOverBudget) {
    return PyObject_CallFunction(program.refuse.get(), "iKn", done,
                                 static_cast<unsigned long long>(outcome.ub_bytes),
                                 program.steps[done].ub_bytes);
  }
  if (outcome.end == pool::Outcome::kLacks) {
    return PyObject_CallFunction(program.refuse.get(), "isn", done, outcome.lacking,
                                 program.steps[done].ub_bytes);
  }
  Py_RETURN_NONE;
}

void Program::AddScratch(Py_ssize_t bytes) {
  Py_ssize_t offset = (workspace_bytes + kLine - 1) / kLine * kLine;
  // Large tensors that start at the same offset in 4 KiB hold back each other's loads.
  if (offset > 0 && bytes >= kLargeScratch) offset += 1024;
  scratch.push_back(bytes > 0 ? offset : -1);
  if (bytes > 0) workspace_bytes = offset + bytes;
}

const Program* ProgramOf(PyObject* run) {
  const bool ours = PyCFunction_Check(run) && PyCFunction_GetFunction(run) == RunCapsule;
  return ours ? Unwrap(PyCFunction_GetSelf(run)) : nullptr;
}

PyObject* MakeProgram(PyObject*, PyObject* args) {
  auto program = std::make_unique<Program>();
  PyObject *steps, *scratch, *refuse;
  if (!PyArg_ParseTuple(args, "O!nO!iO|p", &PyList_Type, &steps, &program->arrays, &PyList_Type,
                        &scratch, &program->threads, &refuse, &program->brief)) {
    return nullptr;
  }
  for (Py_ssize_t i = 0; i < PyList_Size(scratch); ++i) {
    const Py_ssize_t bytes = PyLong_AsSsize_t(PyList_GetItem(scratch, i));
    if (PyErr_Occurred()) return nullptr;
    program->AddScratch(bytes);
  }
  program->refuse.reset(Py_NewRef(refuse), Release());
  for (Py_ssize_t i = 0; i < PyList_Size(steps); ++i) {
    PyObject* capsule;
    const char *arguments, *tiling;
    Py_ssize_t count, tiling_bytes, ub_bytes;
    long long cores;
    int cube = false;
    if (!PyArg_ParseTuple(PyList_GetItem(steps, i), "Oy#y#Ln|p", &capsule, &arguments, &count,
                          &tiling, &tiling_bytes, &cores, &ub_bytes, &cube)) {
      return nullptr;
    }
    void* const kernel = PyCapsule_GetPointer(capsule, pool::kInterface);
    if (!kernel) return nullptr;
    if (count > kMostBuffers || program->arrays + PyList_Size(scratch) > kMostBuffers) {
      return PyErr_Format(PyExc_ValueError, "a plan has at most %d buffers", kMostBuffers);
    }
    program->steps.push_back({reinterpret_cast<pool::Kernel>(kernel), std::string(arguments, count),
                              std::string(tiling, tiling_bytes), cores, ub_bytes, bool(cube)});
  }
  PyObject* self = PyCapsule_New(program.get(), nullptr, [](PyObject* p) { delete Unwrap(p); });
  if (!self) return nullptr;
  program.release();
  PyObject* run = PyCFunction_New(&run_method, self);
  Py_DECREF(self);
  return run;
}
