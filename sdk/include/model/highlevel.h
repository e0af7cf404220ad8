// What the high-level library tells the checker. Its work arrives as basic calls.
#pragma once

#include "model/hooks.h"

namespace ascops::checker {

// A tensor that a call is given, and the bytes of it that the call uses.
struct Argument {
  // Scratch, and a source that is spoilt, are undefined afterwards. Only a result that is in place
  // may lie on a source.
  enum Role : uint8_t { kSource, kSpoilt, kScratch, kResult, kInPlace };

  const char* name;
  Role role;
  LocalView view;
  int64_t bytes;
  int32_t alignment = 32;
};

// In place of a tensor of temporary space, for a call that takes it from free UB.
constexpr uint32_t kStackBuffer = UINT32_MAX;

struct Request {
  const Argument* begin() const { return arguments; }
  const Argument* end() const { return arguments + size; }

  const char* name;
  Type type;
  uint32_t on_910b, on_950;  // A bit for each Type.
  LocalView temporary;
  int64_t least, most;  // The bytes of temporary space that it needs, and that it may use.
  const Argument* arguments;
  int32_t size;
};

class HighLevelModel {
 public:
  // Checks the call, and gives memory for its values that is no part of UB. All basic calls from
  // here to Leave are one piece of work on V, and may be those of any chip.
  virtual LocalView Enter(const Request& request, uint32_t bytes) = 0;
  virtual void Leave() = 0;
  // The chip's __NPU_ARCH__. `host` has 0.
  virtual int32_t Arch() = 0;
  virtual void Needs950(const char* what) = 0;
  // Where an element of `src` is undefined, that of `dst` becomes so.
  virtual void Inherit(const Operand& dst, const Operand& src, int64_t count) = 0;
  virtual LocalView PopStack(TPosition position) = 0;

 protected:
  ~HighLevelModel() = default;
};

#ifdef ASCOPS_CHECKED
ASCOPS_UNWATCHED inline HighLevelModel& high_level() { return *link.high_level; }
#else
HighLevelModel& high_level();
#endif

}  // namespace ascops::checker
