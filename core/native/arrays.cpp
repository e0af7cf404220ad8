// New arrays: outputs, workspaces and scalars.
//
// The system clears each page of new memory when it is first touched, which takes longer than most
// kernels do. So the last few large blocks are kept when their arrays die, for arrays of the same
// size, or smaller if the block is very large. An array that none suits frees them all first, so
// keeping them never adds to the most memory that the system must find for our arrays.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "native.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace {

constexpr size_t kLargeBytes = 1 << 18;  // Below this, placing an array costs more than it saves.
constexpr size_t kLendBytes = 32 << 20;  // From here on, the C library would return the pages.
constexpr size_t kMostKeptBytes = 1 << 30;
constexpr size_t kMostSpare = 4;  // A block's bytes over its array's.
constexpr int kMostKept = 8;

// A CPU holds a load back behind a store to the same offset in any 4 KiB. Large arrays from NumPy
// start near the start of one, so ours start elsewhere, and each away from the last.
constexpr uintptr_t kAliasBytes = 4096;

// It lies just before the array's data.
struct Block {
  char* start;
  size_t bytes;  // Of the first array that lay here.
};

constexpr size_t kSlack = kAliasBytes + sizeof(Block);

// NumPy calls a handler with the GIL held, which guards these.
Block kept[kMostKept];
int kept_count = 0;
size_t kept_bytes = 0;
unsigned turn = 0;

// It asks for huge pages, unless the user has told NumPy not to.
PyDataMemAllocator& Numpy() {
  void* const handler = PyCapsule_GetPointer(PyDataMem_DefaultHandler, "mem_handler");
  return static_cast<PyDataMem_Handler*>(handler)->allocator;
}

void Drop(Block block) { Numpy().free(Numpy().ctx, block.start, block.bytes + kSlack); }

void DropAll() {
  while (kept_count > 0) Drop(kept[--kept_count]);
  kept_bytes = 0;
}

Block& BlockOf(void* data) { return static_cast<Block*>(data)[-1]; }

// The system may take these pages whenever it wants them. Until it does, they cost no fault.
bool Lend(Block block) {
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t head = -reinterpret_cast<uintptr_t>(block.start) % page;
  return madvise(block.start + head, (block.bytes - head) / page * page, MADV_FREE) == 0;
}

// A smaller array leaves the rest of a lent block to the system.
bool Suits(Block block, size_t bytes) {
  return kLendBytes <= bytes && bytes <= block.bytes && block.bytes <= kMostSpare * bytes;
}

// The newest that passes, which is the likeliest to be in the cache; or else one with no start.
template <typename Test>
Block Withdraw(Test passes) {
  for (int i = kept_count - 1; i >= 0; --i) {
    if (const Block block = kept[i]; passes(block)) {
      std::copy(kept + i + 1, kept + kept_count--, kept + i);
      kept_bytes -= block.bytes;
      return block;
    }
  }
  return {};
}

void* Take(void*, size_t bytes) {
  Block block = Withdraw([&](Block each) { return each.bytes == bytes; });
  if (!block.start) block = Withdraw([&](Block each) { return Suits(each, bytes); });
  if (!block.start) {
    DropAll();
    block = {static_cast<char*>(Numpy().malloc(Numpy().ctx, bytes + kSlack)), bytes};
    if (!block.start) return nullptr;
  }
  char* data = block.start + sizeof(Block);
  data += (1024 * (1 + turn++ % 3) - reinterpret_cast<uintptr_t>(data)) % kAliasBytes;
  BlockOf(data) = block;
  return data;
}

void Give(void*, void* data, size_t) {
  if (!data) return;
  const Block block = BlockOf(data);
  const bool room = kept_count < kMostKept && kept_bytes + block.bytes <= kMostKeptBytes;
  if (!room || (block.bytes >= kLendBytes && !Lend(block))) return Drop(block);
  kept[kept_count++] = block;
  kept_bytes += block.bytes;
}

void* TakeZeros(void*, size_t count, size_t size) {
  void* const data = Take(nullptr, count * size);
  return data ? std::memset(data, 0, count * size) : nullptr;
}

// For `ndarray.resize`.
void* Retake(void*, void* old, size_t bytes) {
  void* const data = Take(nullptr, bytes);
  if (data && old) {
    std::memcpy(data, old, std::min(bytes, BlockOf(old).bytes));
    Drop(BlockOf(old));
  }
  return data;
}

PyDataMem_Handler handler = {"ascops", 1, {nullptr, Take, TakeZeros, Retake, Give}};

}  // namespace

PyObject* NewArray(int rank, const npy_intp* shape, PyArray_Descr* dtype) {
  const auto make = [&] {
    return PyArray_NewFromDescr(&PyArray_Type, dtype, rank, shape, nullptr, nullptr, 0, nullptr);
  };
  double bytes = PyDataType_ELSIZE(dtype);
  for (int axis = 0; axis < rank; ++axis) bytes *= shape[axis];
  if (bytes < kLargeBytes) return make();

  static PyObject* const ours = PyCapsule_New(&handler, "mem_handler", nullptr);
  const Owned theirs(PyDataMem_SetHandler(ours));
  if (!theirs) {
    Py_DECREF(reinterpret_cast<PyObject*>(dtype));
    return nullptr;
  }
  Owned array(make());
  PyObject *type, *error, *traceback;
  PyErr_Fetch(&type, &error, &traceback);
  const Owned restored(PyDataMem_SetHandler(theirs.get()));
  if (type) PyErr_Restore(type, error, traceback);
  return restored ? array.release() : nullptr;
}

PyObject* ReleaseMemory(PyObject*, PyObject*) {
  const size_t bytes = kept_bytes;
  DropAll();
#ifdef __GLIBC__
  malloc_trim(0);  // It keeps the pages of blocks under kLendBytes.
#endif
  return PyLong_FromSize_t(bytes);
}

PyObject* Empty(PyObject*, PyObject* const* args, Py_ssize_t count) {
  if (count != 2 || !PyTuple_Check(args[0]) || PyTuple_Size(args[0]) > NPY_MAXDIMS ||
      !PyArray_DescrCheck(args[1])) {
    return PyErr_Format(PyExc_TypeError, "expected a shape, as a tuple, and a dtype");
  }
  npy_intp shape[NPY_MAXDIMS];
  const int rank = PyTuple_Size(args[0]);
  for (int axis = 0; axis < rank; ++axis) {
    shape[axis] = PyLong_AsSsize_t(PyTuple_GetItem(args[0], axis));
    if (shape[axis] == -1 && PyErr_Occurred()) return nullptr;
  }
  return NewArray(rank, shape, reinterpret_cast<PyArray_Descr*>(Py_NewRef(args[1])));
}

PyObject* Float32(PyObject*, PyObject* const* args, Py_ssize_t count) {
  if (count != 2) return PyErr_Format(PyExc_TypeError, "expected a function and a number");
  const double value = PyFloat_AsDouble(args[1]);
  if (PyErr_Occurred() || !(std::fabs(value) <= FLT_MAX)) {
    PyErr_Clear();
    return PyObject_CallFunctionObjArgs(args[0], args[1], nullptr);
  }
  PyObject* const array = NewArray(0, nullptr, PyArray_DescrFromType(NPY_FLOAT32));
  if (array) *static_cast<float*>(PyArray_DATA(reinterpret_cast<PyArrayObject*>(array))) = value;
  return array;
}

namespace {

template <int kType, auto kConvert>
PyObject* Integers(PyObject* const* args, Py_ssize_t count) {
  if (count != 2) return PyErr_Format(PyExc_TypeError, "expected a function and some ints");
  const bool many = PyTuple_Check(args[1]) || PyList_Check(args[1]);
  const Owned items(many ? PySequence_Tuple(args[1]) : PyTuple_Pack(1, args[1]));
  if (!items) return nullptr;
  const npy_intp length = PyTuple_Size(items.get());
  Owned array(NewArray(many, &length, PyArray_DescrFromType(kType)));
  if (!array) return nullptr;
  auto* words = static_cast<uint64_t*>(PyArray_DATA(reinterpret_cast<PyArrayObject*>(array.get())));
  for (npy_intp i = 0; i < length; ++i) {
    words[i] = kConvert(PyTuple_GetItem(items.get(), i));
    if (PyErr_Occurred()) {
      PyErr_Clear();
      return PyObject_CallFunctionObjArgs(args[0], args[1], nullptr);
    }
  }
  return array.release();
}

}  // namespace

PyObject* Int64(PyObject*, PyObject* const* args, Py_ssize_t count) {
  return Integers<NPY_INT64, PyLong_AsLongLong>(args, count);
}

PyObject* Uint64(PyObject*, PyObject* const* args, Py_ssize_t count) {
  return Integers<NPY_UINT64, PyLong_AsUnsignedLongLong>(args, count);
}
