// The contract of the high-level library's calls, and the state that their basic calls run in.
#pragma once

#include "model/highlevel.h"
#include "units/buffers.h"

namespace ascops::checker {

class HighLevel final : public HighLevelModel, Unit {
 public:
  HighLevel(Shared shared, Buffers& buffers) : Unit(shared), buffers_(buffers) {}

  LocalView Enter(const Request& request, uint32_t bytes) override;
  void Leave() override;
  int32_t Arch() override { return platform().arch; }
  void Needs950(const char* what) override;
  void Inherit(const Operand& dst, const Operand& src, int64_t count) override;
  LocalView PopStack(TPosition position) override;

 private:
  // Bytes that are undefined once the call ends.
  struct Spoilt {
    Place place;
    int64_t bytes;
    const char* reason;
  };

  // What the library's basic calls must not see, or must not change.
  struct Modes {
    uint64_t control = kDefaultControl;
    Mask mask = ~Mask();
    MaskKind mask_kind = MaskKind::kEither;
    bool counter_mode = false;
    std::optional<std::pair<uint64_t, Origin>> last_sum = {};
  };

  void CheckType(const Request& request);
  Finding Overlapping(const Argument& written, const Argument& other, const char* fix);
  void CheckSources(const Request& request, const Argument& result);
  void TakeTemporary(const Request& request, int64_t least);
  void TakeStack(const Request& request, int64_t least);
  LocalView LendMemory(uint32_t bytes);
  void SwapState();

  Buffers& buffers_;
  Local own_;  // Where the library keeps its values.
  Chip chip_ = ChipOf(0);
  Modes modes_;
  std::vector<Spoilt> spoilt_;
};

}  // namespace ascops::checker
