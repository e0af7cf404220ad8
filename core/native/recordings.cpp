// Replays recordings. src/ascops/_symbols.py makes them, and gives each instruction its meaning.
#include "recordings.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

namespace {

// `Op` in _symbols.py.
enum Op : int64_t {
  kAdd,
  kSubtract,
  kMultiply,
  kFloorDivide,
  kModulo,
  kShiftLeft,
  kShiftRight,
  kLesser,
  kGreater,
  kBitLength,
  kToFloat,
  kFloatAdd,
  kFloatSubtract,
  kFloatMultiply,
  kFloatDivide,
  kToFloat32,
  kIsLess,
  kIsAtMost,
  kIsEqual,
  kIsUnequal,
  kCeilDivide,
};

// Slot 0 holds 0, the next ones a call's sizes, and the rest the instructions' results.
struct Operand {
  int64_t slot;
  int64_t constant;

  int64_t In(const int64_t* slots) const { return slots[slot] | constant; }
};

struct Instruction {
  Op op;
  Operand a, b;
};

// One of a step's tiling struct.
struct Field {
  int64_t step, offset, bytes;
  Operand value;
};

// Where to go on once an instruction has failed. The two recordings agree up to `position`.
struct Fork {
  int recording = -1;
  size_t position = 0;
};

struct Recording {
  std::vector<Instruction> code;
  std::vector<Fork> forks;  // One for each instruction.
  std::vector<Field> fields;
  // Whether it is brief, each scratch's bytes, each step's cores and UB, and then the shapes.
  std::vector<Operand> results;
  std::shared_ptr<Replay> replay;
};

template <typename To, typename From>
To Bits(From value) {
  To bits;
  std::memcpy(&bits, &value, sizeof(bits));
  return bits;
}

// False if a guard does not hold, or if Python's result would not fit 64 bits or be an error.
inline bool Execute(Op op, int64_t a, int64_t b, int64_t& result) {
  const auto real = [&](double value) {
    result = Bits<int64_t>(value);
    return std::isfinite(value);
  };
  const double x = Bits<double>(a), y = Bits<double>(b);
  switch (op) {
    case kAdd:
      return !__builtin_add_overflow(a, b, &result);
    case kSubtract:
      return !__builtin_sub_overflow(a, b, &result);
    case kMultiply:
      return !__builtin_mul_overflow(a, b, &result);
    case kCeilDivide:
      if (a == INT64_MIN || !Execute(kFloorDivide, -a, b, result)) return false;
      result = -result;
      return true;
    case kFloorDivide:
    case kModulo: {
      if (b == 0 || a == INT64_MIN) return false;
      const int64_t quotient = a / b, rest = a % b;
      const bool rounded_up = rest != 0 && (rest < 0) != (b < 0);
      result = op == kFloorDivide ? quotient - rounded_up : rest + (rounded_up ? b : 0);
      return true;
    }
    case kShiftLeft:
      return 0 <= b && b < 63 && !__builtin_mul_overflow(a, int64_t{1} << b, &result);
    case kShiftRight:
      result = a >> std::clamp<int64_t>(b, 0, 63);
      return b >= 0;
    case kLesser:
      result = std::min(a, b);
      return true;
    case kGreater:
      result = std::max(a, b);
      return true;
    case kBitLength:
      result = a ? 64 - __builtin_clzll(a < 0 ? -uint64_t(a) : a) : 0;
      return true;
    case kToFloat:
      return -(int64_t{1} << 53) <= a && a <= int64_t{1} << 53 && real(a);
    case kFloatAdd:
      return real(x + y);
    case kFloatSubtract:
      return real(x - y);
    case kFloatMultiply:
      return real(x * y);
    case kFloatDivide:
      return real(x / y);
    case kToFloat32:
      if (!(std::fabs(x) <= FLT_MAX)) return false;
      result = Bits<uint32_t>(float(x));
      return true;
    case kIsLess:
      return a < b;
    case kIsAtMost:
      return a <= b;
    case kIsEqual:
      return a == b;
    case kIsUnequal:
      return a != b;
  }
  return false;
}

bool AreSame(const Replay& a, const Replay& b) {
  const auto same = [](const Step& p, const Step& q) {
    return p.tiling == q.tiling && p.cores == q.cores && p.ub_bytes == q.ub_bytes;
  };
  const Program &p = a.program, &q = b.program;
  return std::equal(p.steps.begin(), p.steps.end(), q.steps.begin(), same) &&
         p.scratch == q.scratch && p.workspace_bytes == q.workspace_bytes && a.shapes == b.shapes;
}

// A tree, in effect: planning is the same up to the first decision that differs. The GIL guards it.
class Recordings {
 public:
  std::shared_ptr<const Replay> Find(const int64_t* sizes) {
    if (all_.empty()) return nullptr;
    if (last_ < 0 || !std::equal(sizes, sizes + sizes_, &slots_[1])) {
      const Fork end = Walk(sizes);
      last_ = end.position == all_[end.recording].code.size() ? end.recording : -1;
      if (last_ < 0) return nullptr;
      Apply(all_[last_]);
    }
    return all_[last_].replay;
  }

  // It is kept only if, for the sizes that it was made with, it gives what it already holds.
  bool Add(Recording recording, const int64_t* sizes, size_t count) {
    last_ = -1;
    sizes_ = count;
    slots_.resize(std::max(slots_.size(), 1 + count + recording.code.size()));
    std::copy_n(sizes, count, &slots_[1]);
    const std::shared_ptr<const Replay> planned = recording.replay;
    if (Follow(recording, 0) < recording.code.size()) return false;
    Apply(recording);
    if (!AreSame(*planned, *recording.replay)) return false;
    if (!all_.empty()) {
      const Fork end = Walk(sizes);
      Recording& other = all_[end.recording];
      if (end.position == other.code.size()) return false;  // Another thread came first.
      size_t shared = 0;
      while (shared < std::min(end.position, recording.code.size()) &&
             std::memcmp(&other.code[shared], &recording.code[shared], sizeof(Instruction)) == 0) {
        ++shared;
      }
      other.forks[end.position] = {int(all_.size()), shared};
    }
    recording.forks.resize(recording.code.size());
    recording.replay->recording = all_.size();
    all_.push_back(std::move(recording));
    return true;
  }

 private:
  // To the end of a recording, or to an instruction that fails and has no fork.
  Fork Walk(const int64_t* sizes) {
    std::copy_n(sizes, sizes_, &slots_[1]);
    for (Fork at{0, 0};;) {
      const Recording& recording = all_[at.recording];
      at.position = Follow(recording, at.position);
      if (at.position == recording.code.size() || recording.forks[at.position].recording < 0) {
        return at;
      }
      at = recording.forks[at.position];
    }
  }

  size_t Follow(const Recording& recording, size_t position) {
    int64_t *const slots = slots_.data(), *const results = slots + 1 + sizes_;
    const Instruction* const code = recording.code.data();
    for (const size_t end = recording.code.size(); position < end; ++position) {
      const auto& [op, a, b] = code[position];
      if (!Execute(op, a.In(slots), b.In(slots), results[position])) break;
    }
    return position;
  }

  void Apply(Recording& recording) const {
    // Another call may be running it, without the GIL.
    if (recording.replay.use_count() > 1) {
      recording.replay = std::make_shared<Replay>(*recording.replay);
    }
    Program& program = recording.replay->program;
    const Operand* result = recording.results.data();
    const auto next = [&] { return result++->In(slots_.data()); };
    program.brief = next() != 0;
    const size_t scratch = program.scratch.size();
    program.scratch.clear();
    program.workspace_bytes = 0;
    while (program.scratch.size() < scratch) program.AddScratch(next());
    for (Step& step : program.steps) {
      step.cores = next();
      step.ub_bytes = next();
    }
    for (npy_intp& size : recording.replay->shapes) size = next();
    for (const Field& field : recording.fields) {
      const int64_t value = field.value.In(slots_.data());  // Its low bytes come first.
      std::memcpy(&program.steps[field.step].tiling[field.offset], &value, field.bytes);
    }
  }

  std::vector<Recording> all_;
  std::vector<int64_t> slots_;
  size_t sizes_ = 0;
  int last_ = -1;  // The recording whose replay is that of the sizes in the slots.
};

Recordings* Unwrap(PyObject* capsule) {
  return static_cast<Recordings*>(PyCapsule_GetPointer(capsule, nullptr));
}

template <typename T>
int Read(PyObject* bytes, void* place) {
  const char* const data = PyBytes_AsString(bytes);
  if (!data) return false;
  std::vector<T>& items = *static_cast<std::vector<T>*>(place);
  items.resize(PyBytes_Size(bytes) / sizeof(T));
  std::copy_n(data, items.size() * sizeof(T), reinterpret_cast<char*>(items.data()));
  return true;
}

}  // namespace

std::shared_ptr<const Replay> Find(PyObject* recordings, const int64_t* sizes) {
  return Unwrap(recordings)->Find(sizes);
}

PyObject* MakeRecordings(PyObject*, PyObject*) {
  return PyCapsule_New(new Recordings, nullptr, [](PyObject* p) { delete Unwrap(p); });
}

PyObject* AddRecording(PyObject*, PyObject* args) {
  PyObject *capsule, *calls, *call, *run;
  Recording recording;
  Replay planned{};
  std::vector<int64_t> sizes;
  if (!PyArg_ParseTuple(args, "OO!OOO&O&O&O&O&", &capsule, &PyList_Type, &calls, &call, &run,
                        Read<npy_intp>, &planned.shapes, Read<int64_t>, &sizes, Read<Instruction>,
                        &recording.code, Read<Operand>, &recording.results, Read<Field>,
                        &recording.fields)) {
    return nullptr;
  }
  Recordings* const recordings = Unwrap(capsule);
  if (!recordings) return nullptr;
  const Program* const program = ProgramOf(run);
  if (!program) Py_RETURN_FALSE;
  planned.program = *program;
  recording.replay = std::make_shared<Replay>(std::move(planned));
  if (PyList_Append(calls, call) < 0) return nullptr;
  const bool kept = recordings->Add(std::move(recording), sizes.data(), sizes.size());
  if (!kept && PySequence_DelItem(calls, PyList_Size(calls) - 1) < 0) return nullptr;
  return PyBool_FromLong(kept);
}
