// A model of a chip's vector cores, which runs launches and records their faults.
//
// Cores run one after another, and each in program order. Whether two accesses are ordered is
// decided by clocks, not by when they ran, so no finding depends on timing.
#pragma once

#include "arithmetic.h"
#include "lanes.h"
#include "state.h"
#include "timeline.h"

namespace ascops::checker {

namespace registers {
class Unit;
}

class Machine final : public Model {
 public:
  Machine(const Platform& platform, const std::vector<Array>& arrays);
  ~Machine();

  // Runs the launches in order, and writes the arrays if there was no finding. False if a signal
  // interrupted it.
  bool Run(const std::vector<Launch>& launches, bool interruptible);

  // Keeps the work of the run in it.
  void Record(Timeline& timeline) { timeline_ = &timeline; }

  const std::vector<Finding>& findings() const { return findings_.all(); }
  const Site& site(SiteId id) const { return sites_[id]; }
  const Sites& sites() const { return sites_; }

 private:
  friend class registers::Unit;

  // Thrown through the kernel, when it cannot go on.
  struct Stop {};

  // launch.cpp: cores and the barriers between them.
  bool RunLaunch(bool interruptible);
  void RunCores();
  void StartCore(int32_t index);
  void ResumeCore(Core& core);
  void FinishCore();
  void Meet(int32_t cores);
  bool ReleaseBarrier();
  void Watch(const Fiber& fiber);
  void SyncAll() override;
  void SyncAll(GlobalView flags, LocalView scratch, int32_t cores) override;
  uint64_t TilingKey() const override { return launch_->tiling_key; }

  // calls.cpp: the call in progress, and findings about it.
  void Begin(const char* call, pipe_t pipe = PIPE_S);
  void BeginAccess(const char* action);
  SiteId Capture(const char* action);
  Party Here(const char* verb = "");
  Party At(SiteId site, pipe_t pipe = PIPE_S) const;
  Party PartyOf(Stamp stamp) const;
  void Report(Finding finding);
  [[noreturn]] void Fail(Finding finding);
  void Require(const char* name, int64_t value, int64_t least, int64_t most);
  void Limit(const char* name, int64_t value, int64_t least, int64_t most) override;
  void Refuse(const char* message, const char* fix) override;

  // order.cpp: what comes after what.
  Clock Raise(pipe_t pipe);
  void Await(pipe_t pipe, const Clock& flag);
  void Drain();
  Stamp StampOf(Use use);
  bool Ordered(Stamp earlier) const;
  Stamp Conflict(const Cell& cell, Use use);
  void Remember(Cell& cell, Use use, Stamp now) const;
  void Touch(const Place& place, int64_t bytes, Use use);
  void ReportRace(Stamp earlier, Stamp later, const Place& place, int64_t bytes);

  // timeline.cpp
  Work& WorkNow();
  void RecordTouch(const Place& place, int64_t bytes, Use use);

  // events.cpp
  Flag& FlagOf(HardEvent event, int32_t id);
  void CheckFlagsDown();
  int32_t NextEventId(HardEvent event, bool take) override;
  void ReleaseEventId(HardEvent event, int32_t id) override;
  void SetFlag(HardEvent event, int32_t id) override;
  void WaitFlag(HardEvent event, int32_t id) override;
  void PipeBarrier(pipe_t pipe) override;

  // mutex.cpp
  Mutex& MutexOf(int32_t id);
  void CheckUnlocked();
  int32_t AllocMutexId() override;
  void ReleaseMutexId(int32_t id) override;
  void Lock(pipe_t pipe, int32_t id) override;
  void Unlock(pipe_t pipe, int32_t id) override;

  // buffers.cpp: TPipe, TBuf and queues.
  uint32_t MakeBuffers(int64_t count, uint32_t bytes, uint32_t queue);
  void AddBuffer(int64_t offset, int64_t bytes, uint32_t queue);
  void CheckUbFits();
  void RetireBuffers();
  Queue& QueueOf(uint32_t handle);
  Buffer& HeldBuffer(uint32_t queue, LocalView tensor);
  void OpenPipe() override;
  void ResetPipe() override;
  void ClosePipe() override;
  LocalView InitBuffer(uint32_t bytes) override;
  LocalView PlaceTensor(int64_t address, int64_t bytes) override;
  LocalView Part(LocalView buffer, int64_t offset, int64_t bytes) override;
  uint32_t InitQueue(TPosition from, TPosition to, int32_t depth, int64_t buffers,
                     uint32_t bytes) override;
  LocalView AllocTensor(uint32_t queue) override;
  void EnQue(uint32_t queue, LocalView tensor, TPosition from, TPosition to) override;
  LocalView DeQue(uint32_t queue, LocalView wanted, TPosition from, TPosition to) override;
  void FreeAllEvent(uint32_t queue) override;
  void FreeTensor(uint32_t queue, LocalView tensor) override;

  // memory.cpp: from an address to checked bytes.
  Buffer& BufferOf(LocalView tensor);
  Buffer* BufferAt(const void* address);
  Place Locate(LocalView tensor, int64_t bytes, int64_t alignment = kBlock);
  Place LocateLocal(Buffer& buffer, const uint8_t* address, int64_t bytes, int64_t alignment);
  Place LocateGlobal(const void* address, int64_t bytes, int64_t alignment, Use use);
  void CheckAlignment(const Place& place, int64_t bytes, int64_t alignment);
  void CheckGaps(const Place& place, int64_t bytes);
  Bytes BytesOf(const Place& place, int64_t bytes) const;
  Bytes BytesOf(const Buffer& buffer) const;

  // arrays.cpp: the caller's arrays, and undefined values.
  Origin OriginOf(const char* text);
  void AddReason(Finding& finding, Origin origin) const;
  void CheckOutput(Global& global);
  void CopyBack(const Global& global) const;

  // copies.cpp
  void Move(const Place& dst, const Place& src, Rows rows);
  void Accumulate(const Place& dst, const Place& src, int64_t bytes);
  void Pad(const Place& row, int64_t begin, int64_t end, int64_t width, const Padding& padding);
  void CopyIn(LocalView dst, GlobalView src, Rows rows, const Padding* padding) override;
  void CopyOut(GlobalView dst, LocalView src, Rows rows, bool padded) override;
  void CopyWithin(LocalView dst, LocalView src, Rows rows) override;
  void PadRanges(int64_t block_len, int64_t element_bytes, int64_t src_stride, int64_t dst_stride,
                 bool inward, bool compact) override;
  void SetPadValue(const Operand& value) override { core_->pad_value = value.bits; }
  void Fill(const char* call, GlobalView dst, int64_t count, const Operand& value) override;
  void SetAtomic(Atomic operation, Type type) override;

  // vector.cpp: lanes, and element-wise calls.
  void ResetMask();
  bool Saturates(Type type, bool cast) const;
  void RequireAmount(const char* name, int64_t value, int64_t most);
  Lanes BeginVector(const char* call, const Operand& widest, const Span& span,
                    int64_t most_repeats = UINT8_MAX);
  Located TouchLanes(const Operand& operand, const Lanes& lanes, Use use);
  Located TouchDestination(const Operand& dst, const Lanes& lanes);
  void CheckOverlap(const Operand& dst, const Operand& src, int64_t count);
  void CheckOverlap(const Operand& dst, const Operand& src, const Lanes& lanes);
  void ReportOverlap(const Operand& dst, const char* how);
  Formula FormulaOf(Op op, int32_t option, const Operand* operands);
  void SetMaskMode(bool counter) override { core_->counter_mode = counter; }
  void SetMask(uint64_t high, uint64_t low) override;
  uint64_t Control(uint64_t bits, uint64_t values) override;
  void SetDeqScale(float scale) override { core_->deq_scale = scale; }
  void Map(const char* call, int32_t option, const Span& span, const Operand* operands,
           int32_t size) override;

  // select.cpp
  Place TouchBits(const Operand& bits, int64_t bytes, Use use);
  void Compare(const char* call, AscendC::CMPMODE mode, const Span& span, const Operand& dst,
               const Operand& src0, const Operand& src1) override;
  void Select(AscendC::SELMODE mode, const Span& span, const Operand& dst, const Operand& bits,
              const Operand& src0, Operand src1) override;
  void MoveCompareMask(LocalView tensor, bool set) override;

  // reduce.cpp
  void ClobberScratch(Reduction reduction, const Span& span, const Lanes& lanes,
                      const Operand& scratch);
  template <typename V>
  void ReduceAs(Reduction reduction, const Span& span, const Lanes& lanes, const Operand& dst,
                const Operand& src, const Operand& scratch);
  void Reduce(const char* call, Reduction reduction, const Span& span, const Operand& dst,
              const Operand& src, const Operand& scratch) override;
  uint64_t LastSum() override;

  // gather.cpp
  struct Piece {
    int64_t to, from;
  };
  void MovePieces(const Operand& dst, const Operand& src, const std::vector<Piece>& pieces,
                  int64_t bytes);
  void RequireDefined(const Place& place, int64_t bytes);
  void Brcb(const Operand& dst, const Operand& src, int64_t repeats) override;
  void Indexed(bool scatter, const Span& span, const Operand& walked, const Operand& indexed,
               LocalView offsets, uint32_t base) override;
  void GatherBlocks(const Operand& dst, const Operand& src, LocalView offsets,
                    int64_t repeats) override;
  uint64_t GatherMask(const Operand& dst, const Operand& src, const Operand& pattern, int64_t width,
                      int64_t repeats) override;
  void Transpose(const Operand& dst, const Operand& src) override;

  // print.cpp
  void Print(const char* format, const Operand* arguments) override;
  void Abort(const char* what, const char* format, const Operand* arguments) override;
  void Dump(const Operand& local, const GlobalView* global, uint32_t label, int64_t count) override;

  // chips.cpp: what each chip has.
  static Op OpOf(const char* call);
  void RequireChip(int32_t arch, const char* what);
  void CheckType(const char* call, Type type, bool repeat_form);
  void CheckCast(Type to, Type from, int32_t round_mode);

  // scalars.cpp: loads and stores, by the scalar unit or by a thread.
  void Raw(const void* address, int64_t bytes, bool aligned, Use use);
  void CheckPolling(const void* address);
  void Element(LocalView tensor, int64_t index, int32_t element_bytes) override;
  void Load(const void* address, uint64_t bytes, bool aligned) override;
  void Store(const void* address, uint64_t bytes, bool aligned) override;
  void Update(const void* address, uint64_t bytes) override;

  // cache.cpp: the scalar unit's cache of global memory.
  void CheckCaches(const Place& place, int64_t bytes, Use use, Stamp now);
  void CheckSharedLine(const Place& place, int64_t begin, int64_t end, Stamp now);
  void CacheLine(Global& global, int64_t line);
  void DropLines(const void* line);
  void CleanCache(const void* line) override;

  // threads.cpp
  void RunThreads(uint32_t* size, uint32_t* id, void (*thread)(void*), void* closure) override;
  void LaunchBound(int64_t threads) override;
  void SyncThreads() override;
  void Advance(Thread& thread);
  void RunWarp(Thread* begin, Thread* end);
  void WaitForWarp();
  uint32_t MeetWarp(const char* call, uint64_t value, uint64_t* values) override;
  void EndLap() override;
  void* SharedArray(const void* key, uint64_t bytes) override;

  // registers/
  int64_t Execute(const Instruction& instruction) override;
  void AccessInVectorFunction(const Place& place, int64_t bytes, Use use);

  const Platform& platform_;
  std::deque<Global> globals_;
  std::vector<Reason> reasons_;
  std::map<std::pair<SiteId, const char*>, Origin> origins_;
  Sites sites_;
  Findings findings_;
  Timeline* timeline_ = nullptr;

  const Launch* launch_ = nullptr;
  uint32_t launch_index_ = 0;
  std::vector<const void*> arguments_;
  std::vector<std::unique_ptr<Core>> cores_;  // Null before a core starts and after it ends.
  Core* core_ = nullptr;

  std::vector<Access> accesses_{Access{}};
  Stamp first_stamp_ = 0;  // Those below are of earlier launches.
  uint32_t recent_accesses_[1024] = {};

  struct {
    const char* name;
    pipe_t pipe;
    SiteId site;  // Captured when first needed.
  } call_{};

  struct {
    int32_t thread = -1;  // -1 outside SIMT.
    int64_t threads = 0;
    int64_t bound = 0;
    uint32_t barriers = 0;
    SiteId launched_at = 0;
    SiteId barrier_at = 0;
    const uint32_t* size = nullptr;
    uint32_t* id = nullptr;
    std::vector<Thread> members;
  } block_;

  std::shared_ptr<registers::Unit> registers_;
  int32_t vector_depth_ = 0;  // 0 outside a vector function.

  // Reads of global memory, since the last sign of progress, that only revisited lines.
  int64_t idle_reads_ = 0;
  uintptr_t recent_lines_[256] = {};
};

}  // namespace ascops::checker
