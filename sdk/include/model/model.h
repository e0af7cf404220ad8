// What the AscendC calls tell the checker, whose prebuilt runtime has a unit for each class here.
//
// A method returns only if the call may go ahead. Otherwise it records a finding and ends the run.
#pragma once

#include "types/modes.h"
#include "types/views.h"

namespace ascops::checker {

using AscendC::HardEvent;
using AscendC::TPosition;
using AscendC::detail::GlobalView;
using AscendC::detail::LocalView;
using AscendC::detail::Rows;

enum class Type : uint8_t {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kHalf,
  kBfloat16,
  kFloat,
  kDouble,
  kBool,
  kOther,
  // No entry takes these. The first seven are in the order of engine::Small.
  kInt4,
  kE2M1,
  kE1M2,
  kE4M3,
  kE5M2,
  kHi8,
  kE8M0,
  kComplex32,
  kComplex64,
};

// An operand of a vector call. Both strides count blocks; the count form has the default ones.
struct Operand {
  // An element is a scalar that lies in UB.
  enum Kind : uint8_t { kAbsent, kTensor, kElement, kScalar };

  Kind kind = kAbsent;
  Type type = Type::kOther;
  int32_t element_bytes = 0;
  LocalView view = {};
  int32_t block_stride = 1;
  int32_t repeat_stride = 8;
  uint64_t bits = 0;  // A scalar's.
};

// The arguments that say which lanes a vector call works on.
struct Span {
  bool counted;    // The count form.
  bool sets_mask;  // Otherwise the mask register decides.
  int64_t lanes;   // The count, or a mask given as a number.
  const uint64_t* bits = nullptr;
  int64_t repeats = 1;
};

struct Reduction {
  enum Scope : uint8_t { kAll, kRepeat, kBlock, kPair };

  AscendC::ReduceType type;
  Scope scope;
  AscendC::ReduceOrder order;
};

// What surrounds each row that DataCopyPad brings into UB, in bytes.
struct Padding {
  int32_t element_bytes;
  int32_t left;
  int32_t right;
  bool given;  // isPad
  uint64_t value;
  bool compact;  // The rows adjoin, and only the last is padded.
};

// One dimension of a copy, or one loop around it. A stride runs from start to start.
struct Dimension {
  int64_t size, src_stride, dst_stride;
  int64_t left = 0, right = 0;  // Padding.
};

// One side of a TransDataTo5HD.
struct Blocks {
  LocalView starts[16];  // One without a buffer is a bare address.
  int32_t repeat_stride;
  bool high_half;
  const LocalView* table = nullptr;  // Holds the addresses, in place of `starts`.
};

// What the scalar unit does to global memory, past its cache.
enum class Direct : uint8_t { kRead, kWrite, kAtomic };

// Bits of the control register. The vendor's documents give bit 48 both defaults; IEEE hides no
// overflow.
constexpr uint64_t kIeeeFloats = 1ull << 48, kKeepNans = 1ull << 50, kSaturateIntegers = 1ull << 53,
                   kTruncateCasts = 1ull << 59, kGlobalSaturation = 1ull << 60,
                   kDefaultControl = kIeeeFloats | kGlobalSaturation;

constexpr uint64_t kAtomicBits = 31ull << 6;

// How a call sets control bits. The chips take different ones.
enum class Setting : uint8_t { kSetCtrlSpr, kResetCtrlSpr, kSetSaturationFlag };

// What SetVectorMask was told that its mask is. Two words of the default mode may be either.
enum class MaskKind : uint8_t { kEither, kLanes, kCount };

enum class Atomic : uint8_t { kNone, kAdd, kMax, kMin };

struct Instruction;
class CubeModel;
class HighLevelModel;
class ProductModel;

// After a warning the run completes. After a fault it goes on, but writes nothing.
enum class Grade : uint8_t { kWarning, kFault, kStop };

// A finding that a header makes. Its texts must be literals.
struct Note {
  Grade grade;
  const char* kind;     // As docs/checker.md lists them.
  const char* action;   // What the line does: "an assignment".
  const char* message;  // A format, as for AscendC::printf.
  const char* fix;
  uint32_t earlier = 0;  // From Mark.
};

// The checks of the undefined-behaviour sanitizer.
enum class Sanitizer : uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kNegate,
  kShift,
  kIndex,
  kConvert
};

// What belongs to no unit. hooks.h has short ways to report.
class Model {
 public:
  // A parameter must lie in [least, most].
  virtual void Limit(const char* name, int64_t value, int64_t least, int64_t most) = 0;
  virtual void Refuse(const char* message, const char* fix) = 0;
  // The line that the kernel is at, for a later Note to name.
  virtual uint32_t Mark(const char* action) = 0;
  // The values end with an absent one.
  virtual void Report(const Note& note, const Operand* values) = 0;
  // A handler's arguments, and the path by which the kernel included checker/undefined.h.
  virtual void Sanitized(Sanitizer check, const void* data, uintptr_t a, uintptr_t b,
                         const char* header) = 0;
  // A call's parameter of that many bits was given a value of that type.
  virtual void Narrowed(int64_t given, Type type, int64_t kept, int32_t bits) = 0;
  virtual void Uses(int64_t amount) = 0;  // As a count, size or stride.
  virtual uint64_t TilingKey() const = 0;
  virtual int64_t RuntimeUbBytes(bool simt) = 0;

 protected:
  ~Model() = default;
};

// TPipe, TBuf and queues.
class BufferModel {
 public:
  virtual void OpenPipe() = 0;
  virtual void ResetPipe() = 0;
  virtual void ClosePipe() = 0;
  // A pool is known by the handle that InitPool gives. 0 stands for the TPipe, or for none.
  virtual uint32_t InitPool(TPosition position, uint32_t bytes, int32_t most_buffers,
                            uint32_t parent, uint32_t shared) = 0;
  virtual void ResetPool(uint32_t pool) = 0;
  virtual LocalView InitBuffer(TPosition position, uint32_t bytes, uint32_t pool = 0) = 0;
  virtual LocalView PlaceTensor(TPosition position, int64_t address, int64_t bytes) = 0;
  virtual LocalView Part(LocalView buffer, int64_t offset, int64_t bytes) = 0;
  virtual TPosition PositionOf(LocalView tensor) = 0;
  virtual void Forget(LocalView tensor) = 0;  // Its bytes become undefined.
  // A tensor's ShapeInfo, known by a handle that is not 0.
  virtual uint32_t KeepShape(const void* shape, uint32_t bytes) = 0;
  virtual void ReadShape(uint32_t handle, void* shape) = 0;

  // A queue is known by the handle that InitQueue gives; 0 is one that was never initialised.
  virtual uint32_t InitQueue(TPosition from, TPosition to, int32_t depth, int64_t buffers,
                             uint32_t bytes, uint32_t pool = 0) = 0;
  virtual LocalView AllocTensor(uint32_t queue) = 0;
  // The positions fix the pipes. A queue of depth 0 gives back `wanted`, if it holds it.
  virtual void EnQue(uint32_t queue, LocalView tensor, TPosition from, TPosition to) = 0;
  virtual LocalView DeQue(uint32_t queue, LocalView wanted, TPosition from, TPosition to) = 0;
  virtual void FreeAllEvent(uint32_t queue) = 0;
  virtual void FreeTensor(uint32_t queue, LocalView tensor) = 0;

 protected:
  ~BufferModel() = default;
};

// Flags, mutexes and barriers.
class SyncModel {
 public:
  virtual int32_t NextEventId(HardEvent event, bool take) = 0;
  virtual void ReleaseEventId(HardEvent event, int32_t id) = 0;
  virtual void SetFlag(HardEvent event, int32_t id) = 0;
  virtual void WaitFlag(HardEvent event, int32_t id) = 0;
  virtual void PipeBarrier(pipe_t pipe) = 0;
  virtual int64_t Ticks() = 0;
  virtual int32_t AllocMutexId() = 0;
  virtual void ReleaseMutexId(int32_t id) = 0;
  virtual void Lock(pipe_t pipe, int32_t id) = 0;
  virtual void Unlock(pipe_t pipe, int32_t id) = 0;
  // `keyed` is for the running tiling key, and not the default.
  virtual void DeclareTask(bool keyed, bool has_barrier, int32_t cubes, int32_t vectors) = 0;
  virtual void SetCrossFlag(int32_t mode, pipe_t pipe, int32_t id) = 0;
  virtual void WaitCrossFlag(int32_t mode, pipe_t pipe, int32_t id) = 0;
  // The library call `name` uses the cross-core flags from `first` to `last`.
  virtual void ReserveCrossFlags(const char* name, int32_t first, int32_t last) = 0;
  // A cube core waits, in the call `name`, until the vector cores of its block have ended.
  virtual void AwaitVectorCores(const char* name) = 0;
  virtual void SyncAll(bool with_cubes) = 0;
  virtual void SyncAll(GlobalView flags, LocalView scratch, int32_t cores) = 0;

 protected:
  ~SyncModel() = default;
};

// Copies to and from global memory.
class CopyModel {
 public:
  // These move the bytes too. A null `padding` means DataCopy.
  virtual void CopyIn(LocalView dst, GlobalView src, Rows rows, const Padding* padding) = 0;
  virtual void CopyOut(GlobalView dst, LocalView src, Rows rows, bool padded) = 0;
  // Between two local tensors. False if both lie in UB, where the copy is a vector call.
  virtual bool CopyAcross(const Operand& dst, const Operand& src, Rows rows) = 0;
  // In elements, the innermost first. The padding is the `nearest` element, or has those bits.
  virtual void CopyDimensions(LocalView dst, GlobalView src, const Dimension* dimensions,
                              int32_t rank, bool nearest, uint64_t padding) = 0;
  virtual void DropCopyCache() = 0;
  // Two loops, in bytes, around each later CopyIn or CopyOut. Null ends them.
  virtual void SetLoops(bool inward, const Dimension* loops) = 0;
  virtual void PadRanges(int64_t block_len, int64_t element_bytes, int64_t src_stride,
                         int64_t dst_stride, bool inward, bool compact) = 0;
  virtual void NeedBools(const char* call) = 0;
  virtual void FitStride(int64_t stride) = 0;  // As it is assigned to DataCopyExtParams.
  virtual void SetPadValue(const Operand& value) = 0;
  virtual void Fill(const char* call, GlobalView dst, int64_t count, const Operand& value) = 0;
  virtual void SetAtomic(Atomic operation, Type type) = 0;

 protected:
  ~CopyModel() = default;
};

// Calls on tensors in UB, and the registers that steer them.
class VectorModel {
 public:
  virtual void SetMaskMode(bool counter) = 0;
  virtual void SetMask(uint64_t high, uint64_t low, MaskKind kind) = 0;
  virtual uint64_t Control() = 0;
  virtual void SetControl(Setting setting, uint64_t bits, uint64_t values) = 0;
  virtual void InitState() = 0;
  virtual void SetDeqScale(float scale) = 0;

  // The vector calls. These compute the results too, since the chips differ in them.
  //
  // Element i of operands[0] comes from element i of the others. `option` is a RoundMode, or says
  // to keep subnormals, or to round a shift.
  virtual void Map(const char* call, int32_t option, const Span& span, const Operand* operands,
                   int32_t size) = 0;
  // In these two, an absent operand is the compare register.
  virtual void Compare(const char* call, AscendC::CMPMODE mode, const Span& span,
                       const Operand& dst, const Operand& src0, const Operand& src1) = 0;
  virtual void Select(AscendC::SELMODE mode, const Span& span, const Operand& dst,
                      const Operand& bits, const Operand& src0, Operand src1) = 0;
  virtual void MoveCompareMask(LocalView tensor, bool set) = 0;
  // dst.repeat_stride counts the results of one repeat.
  virtual void Reduce(const char* call, Reduction reduction, const Span& span, const Operand& dst,
                      const Operand& src, const Operand& scratch) = 0;
  virtual uint64_t LastSum() = 0;
  virtual void Brcb(const Operand& dst, const Operand& src, int64_t repeats) = 0;
  virtual void Indexed(bool scatter, const Span& span, const Operand& walked,
                       const Operand& indexed, LocalView offsets, uint32_t base) = 0;
  virtual void GatherBlocks(const Operand& dst, const Operand& src, LocalView offsets,
                            int64_t repeats) = 0;
  virtual uint64_t GatherMask(const Operand& dst, const Operand& src, const Operand& pattern,
                              int64_t width, int64_t repeats) = 0;
  virtual uint64_t LastKept() = 0;
  virtual void Transpose(const Operand& dst, const Operand& src) = 0;
  virtual void TransposeBlocks(Type type, int32_t element_bytes, const Blocks& dst,
                               const Blocks& src, int64_t repeats) = 0;
  virtual void TransposeImages(const Operand& dst, const Operand& src, LocalView scratch,
                               int64_t images, int64_t channels, int64_t pixels,
                               bool channels_last) = 0;
  // `apart` is DeInterleave, whose second source may be absent.
  virtual void Weave(bool apart, LocalView dst0, LocalView dst1, const Operand& src0,
                     const Operand& src1, int64_t count) = 0;
  virtual void Sort(LocalView dst, const Operand& scores, LocalView indices, int64_t repeats) = 0;
  // Of four lists, those that have a bit in `valid`. It `stops` when one runs out.
  virtual void Merge(const Operand& dst, const LocalView* lists, const uint16_t* lengths,
                     int32_t valid, bool stops, int64_t repeats) = 0;
  virtual uint64_t Merged() = 0;  // 16 bits for each list.
  virtual void CopyWithin(LocalView dst, LocalView src, Rows rows) = 0;

 protected:
  ~VectorModel() = default;
};

// What a kernel prints.
class PrintModel {
 public:
  // The arguments end with an absent one.
  virtual void Print(const char* format, const Operand* arguments) = 0;
  virtual void Abort(const char* what, const char* format, const Operand* arguments) = 0;
  virtual void Dump(const Operand& local, const GlobalView* global, uint32_t label,
                    int64_t count) = 0;

 protected:
  ~PrintModel() = default;
};

// Loads and stores, by the scalar unit or by a thread.
class ScalarModel {
 public:
  // Only checks that the element lies in the tensor: the access itself arrives as a Load or Store.
  virtual void Element(LocalView tensor, int64_t index, int32_t element_bytes) = 0;
  virtual void Load(const void* address, uint64_t bytes, bool aligned) = 0;
  // Through volatile or asc_ldcg, with which a thread goes past its cache.
  virtual void LoadUncached(const void* address, uint64_t bytes, bool aligned) = 0;
  virtual void Store(const void* address, uint64_t bytes, bool aligned) = 0;
  virtual void Update(const void* address, uint64_t bytes) = 0;  // Atomically.
  // The caller then makes the access, unwatched.
  virtual void AccessDirectly(const char* call, Direct kind, Type type, const void* address,
                              int64_t bytes) = 0;
  virtual void CleanCache(const void* line) = 0;  // Null for every line.

 protected:
  ~ScalarModel() = default;
};

// SIMT blocks.
class ThreadModel {
 public:
  // Runs thread(closure) for each thread of the block, and keeps `id` at the running one's x, y, z.
  virtual void RunThreads(uint32_t* size, uint32_t* id, void (*thread)(void*), void* closure) = 0;
  virtual void LaunchBound(int64_t threads) = 0;
  virtual void SyncThreads() = 0;
  // `wide` is for all cores, and not only for the block.
  virtual void Fence(bool wide) = 0;
  // Takes the line at that address out of the threads' cache, or every line.
  virtual void DropLines(const void* address, bool all) = 0;
  // The atomic update that the thread has just made left the value as it was.
  virtual void Unchanged(const void* address) = 0;
  // Waits for the lanes that make the same call; returns their mask, and their values in `values`.
  virtual uint32_t MeetWarp(const char* call, uint64_t value, uint64_t* values) = 0;
  virtual void EndLap() = 0;  // Of a loop, where the lanes of a warp come together again.
  // The core's one array for the declaration that `key` stands for.
  virtual void* SharedArray(const void* key, uint64_t bytes) = 0;

 protected:
  ~ThreadModel() = default;
};

// Vector functions.
class RegisterModel {
 public:
  // Returns the bytes that Squeeze has counted.
  virtual int64_t Execute(const Instruction& instruction) = 0;

 protected:
  ~RegisterModel() = default;
};

// A compiled kernel's half of the connection. The runtime fills it in.
struct Link {
  Model* model = nullptr;
  BufferModel* buffers = nullptr;
  SyncModel* sync = nullptr;
  CopyModel* copies = nullptr;
  VectorModel* vector = nullptr;
  PrintModel* printer = nullptr;
  ScalarModel* scalar = nullptr;
  ThreadModel* threads = nullptr;
  RegisterModel* register_unit = nullptr;
  HighLevelModel* high_level = nullptr;
  CubeModel* cube = nullptr;
  ProductModel* product = nullptr;
  // Loads and stores here are not reported: the running stack, or all memory while the engine runs.
  uintptr_t private_begin = 0;
  uintptr_t private_bytes = UINTPTR_MAX;
};

// A parameter of a kernel's entry.
struct Parameter {
  Type type;  // kOther for a pointer or a struct.
  bool pointer;
  uint32_t bytes;
};

// What a compiled kernel exports for each of its entries.
struct Entry {
  Link* link;
  void* core;                                 // Its engine::core.
  void (*run)(const void* const* arguments);  // Each points to a parameter's value.
  const Parameter* parameters;
  int32_t size;
  const void* const* thread_ids;  // Where threadIdx, blockDim, blockIdx and gridDim lie.
  const bool* drops_lines;        // Whether it has a call of asc_dcci_single or asc_dcci_entire.
};

}  // namespace ascops::checker
