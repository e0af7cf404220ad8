// Where bytes lie, who may use them, and which of them are undefined.
#pragma once

#include "context.h"

namespace ascops::checker {

class Memory : Part {
 public:
  // arrays.cpp: the copies of the caller's arrays that kernels work on.
  Memory(Context& context, const Job& job);
  ~Memory();
  std::deque<Global>& globals() { return globals_; }
  void CopyBack() const;

  // device.cpp: a program's device memory, which is written back even after a fault.
  void LoadState(Global& global);
  void StoreState(Global& global);

  // locals.cpp: how much of a core's memory a kernel may take.
  Local& LocalOf(Core& owner, Space space);
  Space SpaceOf(const Local& local) const { return Space(local.rules - chip().memories.data()); }
  Space SpaceOf(LocalView tensor) { return SpaceOf(*BufferOf(tensor).local); }
  // The kind of core that has the tensor's memory.
  Kind KindOf(LocalView tensor) const;
  // The buffer's bytes become undefined, for that reason.
  void Blank(const Buffer& buffer, const char* text);
  void CheckFits(const Local& local);
  // The call in progress works in the scratch at the top of that memory.
  void UseScratch(Local& local);

  // locate.cpp: from a tensor or an address to bytes that the call may use.
  Buffer& BufferOf(LocalView tensor);
  Buffer* BufferAt(const void* address);
  Place Locate(LocalView tensor, int64_t bytes, int64_t alignment = kBlock);
  // The bytes at that tensor's address on the other kind of core of the block, to be written.
  Place LocateAcross(LocalView tensor, int64_t bytes, int64_t alignment = kBlock,
                     int32_t sub_block = 0);
  Place LocateAt(Space space, int64_t offset, int64_t bytes);
  Place LocateLocal(Buffer& buffer, const uint8_t* address, int64_t bytes, int64_t alignment);
  Place LocateGlobal(const void* address, int64_t bytes, int64_t alignment, Use use);
  void CheckAlignment(const Place& place, int64_t bytes, int64_t alignment) {
    // A power of two, as nearly all are, needs no division.
    if ((place.offset | alignment) & (alignment - 1)) CheckRemainder(place, bytes, alignment);
  }
  void CheckGaps(const Place& place, int64_t bytes);
  Bytes BytesOf(const Place& place, int64_t bytes) const;
  Bytes BytesOf(const Buffer& buffer) const;

  // undefined.cpp
  // For the undefined bytes that the call in progress leaves. `text` must outlive the run.
  Origin OriginOf(const char* text);
  // For what the call in progress makes of an undefined value that it reads.
  Origin Read(Origin origin) {
    return origin && !reasons_[origin].reader.site ? FirstRead(origin) : origin;
  }
  // Bytes that are still undefined for that reason are now blamed on the call in progress.
  void Reblame(Origin* origins, int64_t bytes, const char* text);
  void AddReason(Finding& finding, Origin origin) const;
  void Move(const Place& dst, const Place& src, Rows rows);

 private:
  struct Reason {
    std::string text;
    SiteId site = 0;
    Party reader = {};  // The first call that read the bytes.
  };

  Place LocateOn(Core& owner, Space space, int64_t offset, int64_t bytes, Buffer& stand_in);
  Origin Add(Reason reason);
  Origin FirstRead(Origin origin);
  void UsePadding(Global& global, int64_t begin, int64_t end, Use use);
  void CheckRemainder(const Place& place, int64_t bytes, int64_t alignment);
  void CheckPolling(const void* address);

  std::vector<std::unique_ptr<Mapping>> placed_;  // Of the arrays that have an address.
  std::deque<Global> globals_;
  Buffer stand_ins_[3] = {};  // For LocateAcross to each sub-block, and for LocateAt.
  std::vector<Reason> reasons_;
  std::map<std::pair<SiteId, const char*>, Origin> origins_;
  std::map<std::pair<Origin, SiteId>, Origin> first_reads_;
  uintptr_t recent_lines_[256] = {};
};

}  // namespace ascops::checker
