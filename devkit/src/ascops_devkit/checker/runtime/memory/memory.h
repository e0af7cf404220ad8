// Where bytes lie, who may use them, and which of them are undefined.
#pragma once

#include "context.h"

namespace ascops::checker {

class Memory : Part {
 public:
  // arrays.cpp: the copies of the caller's arrays that kernels work on.
  Memory(Context& context, const std::vector<Array>& arrays);
  ~Memory();
  std::deque<Global>& globals() { return globals_; }
  void CopyBack() const;

  // locate.cpp: from a tensor or an address to bytes that the call may use.
  Buffer& BufferOf(LocalView tensor);
  Buffer* BufferAt(const void* address);
  Place Locate(LocalView tensor, int64_t bytes, int64_t alignment = kBlock);
  Place LocateLocal(Buffer& buffer, const uint8_t* address, int64_t bytes, int64_t alignment);
  Place LocateGlobal(const void* address, int64_t bytes, int64_t alignment, Use use);
  void CheckAlignment(const Place& place, int64_t bytes, int64_t alignment);
  void CheckGaps(const Place& place, int64_t bytes);
  Bytes BytesOf(const Place& place, int64_t bytes) const;
  Bytes BytesOf(const Buffer& buffer) const;

  // undefined.cpp
  Origin OriginOf(const char* text);
  void AddReason(Finding& finding, Origin origin) const;
  void Move(const Place& dst, const Place& src, Rows rows);

 private:
  struct Reason {
    std::string text;
    SiteId site;
  };

  void CheckPolling(const void* address);

  std::deque<Global> globals_;
  std::vector<Reason> reasons_;
  std::map<std::pair<SiteId, const char*>, Origin> origins_;
  uintptr_t recent_lines_[256] = {};
};

}  // namespace ascops::checker
