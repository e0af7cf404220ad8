// The 950's register unit: carries out a vector function's instructions, and finds their faults.
//
// A load has no mask, so a tail reads bytes that it does not want. Each lane therefore remembers
// the loaded elements that it comes from, and an element counts as read only once it shapes a
// store.
#pragma once

#include "units/unit.h"
#include "values.h"

namespace ascops::checker::registers {

class Unit final : public RegisterModel, checker::Unit {
 public:
  using checker::Unit::Unit;

  int64_t Execute(const Instruction& instruction) override;
  // A pointer's load or store, which the machine has checked against other pipes.
  void ScalarAccess(const Place& place, int64_t bytes, Use use);

 private:
  using MemType = AscendC::Reg::MemType;

  // A load or store instruction that has run. Its id orders it.
  struct Transfer {
    SiteId site;
    MemType kind;
    Buffer* buffer;
    const Register* through;
    uint32_t stores_done;  // For a load, the last vector store that a barrier put before it.
  };

  // A loaded element, or the union of two sources.
  struct Source {
    uint32_t first, second;  // For an element: its load, and its offset in the buffer.
    uint32_t rival;          // A store to the element that nothing orders against the load.
    uint8_t bytes;           // 0 for a union.
    bool needed;
  };

  // Ids never repeat, so one that outlives Forget names nothing.
  template <typename T>
  struct Log {
    uint32_t Add(T item) { return items.push_back(item), first + items.size() - 1; }
    T* Find(uint32_t id) { return id - first < items.size() ? &items[id - first] : nullptr; }
    uint32_t last() const { return first + items.size() - 1; }
    void Forget() { first += items.size(), items.clear(); }

    std::vector<T> items;
    uint32_t first = 1;
  };

  struct LastUse {
    uint32_t store, loaded;
  };

  // What an unaligned store has not yet written: the bytes of its last, partial block.
  struct Stream {
    const uint8_t* address;
    std::vector<TracedByte> held;
    SiteId site = 0;
    const Register* through = nullptr;
    uint32_t after = 0;
  };

  // unit.cpp: instructions and their operands.
  void Enter();
  void Leave();
  void CheckChip();
  void CheckType();
  void CheckMergeMode();
  Lanes Read(const Slot& slot);
  Lanes ReadMask();
  void Write(const Slot& slot, const Lanes& lanes);
  void ApplyMask(Lanes& result, int lane, TracedByte gate, const Lanes* kept);
  TracedByte Undefined(const char* reason);
  void RequireDefined(TracedByte trace, const char* what);
  uint64_t Round(Type type, double x, RoundMode mode = RoundMode::CAST_RINT) const;
  bool Saturates(Type type) const;
  bool Merges() const { return now_->trait.mrgMode == AscendC::Reg::MaskMergeMode::MERGING; }

  // order.cpp: which loads matter, and what orders them against stores.
  TracedByte Join(TracedByte a, TracedByte b);
  TracedByte Trace(const Lanes& lanes, int lane);
  void Need(TracedByte trace);
  void ReadNeeded();
  uint32_t Record(MemType kind, Buffer& buffer, const Register* through);
  LastUse* LastUses(const Buffer& buffer);
  bool Fenced(uint32_t earlier, uint32_t later);
  uint32_t NoteLoad(uint32_t load, int64_t offset, int bytes);
  void NoteStore(uint32_t store, int64_t offset, int64_t bytes);
  void ReportRivals(uint32_t one, uint32_t other, int64_t offset, int64_t bytes);
  void Barrier(MemType earlier, MemType later);

  // arithmetic.cpp
  void Map();
  void MapNumbers(Lanes& result, int lane, const Lanes& a, const Lanes& b, const Lanes& old);
  void MapBits(Lanes& result, int lane, const Lanes& a, const Lanes& b);
  void Shift(Lanes& result, int lane, const Lanes& a, const Lanes& b);
  void Compare();
  void TwoResults();

  // cast.cpp
  void Convert();
  void ConvertSmall(const Lanes& a, const Lanes& mask, Lanes& result);

  // lanes.cpp
  void Reduce();
  void Histogram();
  void Rearrange();
  void Squeeze();
  void Generate();

  // memory.cpp
  struct Cursor {
    Buffer& buffer;
    int64_t offset;
    uint32_t transfer;
  };
  Cursor Open(const void* address, MemType kind, int64_t alignment);
  void Fetch(const Cursor& from, int64_t skip, int bytes, int element, TracedByte* to);
  void Deposit(const Cursor& to, int64_t skip, int bytes, const TracedByte* from);
  void DepositActive(const Cursor& to, int64_t skip, const Lanes& lanes, int width, int first,
                     int count, int kept);
  void Load();
  void LoadBlocks();
  void LoadMask();
  void Gather();
  void Store();
  void StoreMask();
  void Scatter();
  void StoreStream(const uint8_t* address, const TracedByte* from, int bytes);
  void EndStream();
  void ReportHeld(const Stream& stream);

  const Instruction* now_ = nullptr;
  uint32_t after_ = 0;  // The latest load that the instruction's operands have waited for.

  Log<Transfer> transfers_;
  Log<Source> sources_;
  std::vector<uint32_t> needed_;    // Sources that are still to be followed.
  std::vector<LastUse> last_uses_;  // For each byte of UB.
  uint32_t fences_[4][4] = {};      // By MemType: the last transfer before such a barrier.
  std::map<const void*, Stream> streams_;
  int64_t squeezed_bytes_ = 0;  // By the last Squeeze that counted them.
};

}  // namespace ascops::checker::registers
