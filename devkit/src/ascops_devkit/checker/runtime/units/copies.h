// Copies to and from global memory.
#pragma once

#include "chips/types.h"
#include "units/rows.h"
#include "units/unit.h"

namespace ascops::checker {

class Copies final : public CopyModel, Unit {
 public:
  using Unit::Unit;

  void CopyIn(LocalView dst, GlobalView src, Rows rows, const Padding* padding) override;
  void CopyOut(GlobalView dst, LocalView src, Rows rows, bool padded) override;
  bool CopyAcross(const Operand& dst, const Operand& src, Rows rows) override;
  void CopyDimensions(LocalView dst, GlobalView src, const Dimension* dimensions, int32_t rank,
                      bool nearest, uint64_t padding) override;
  void DropCopyCache() override;
  void SetLoops(bool inward, const Dimension* loops) override;
  void PadRanges(int64_t block_len, int64_t element_bytes, int64_t src_stride, int64_t dst_stride,
                 bool inward, bool compact) override;
  void NeedBools(const char* name) override;
  void FitStride(int64_t stride) override;
  void SetPadValue(const Operand& value) override;
  void Fill(const char* call, GlobalView dst, int64_t count, const Operand& value) override;
  void SetAtomic(Atomic operation, Type type) override;

  // For any copy to global memory, which the core's atomic mode may make an update.
  Use UseOfOutput(Type type);
  void Deliver(const Place& dst, const Place& src, Rows rows);

 private:
  void CheckNoBuffers();
  void WarnAtomic(const std::string& what, const char* fix);
  void CheckPath(LocalView tensor, bool inward, bool padded);
  void Accumulate(const Place& dst, const Place& src, int64_t bytes);
  void Pad(const Place& row, int64_t begin, int64_t end, int64_t width, const Padding& padding);

  // loops.cpp: where each lap of a copy starts, in bytes. Each writes `rows` to its destination.
  struct Lap {
    int64_t to, from;
  };
  const std::vector<Lap>& Laps(bool inward, Rows rows);

  // dimensions.cpp
  void CheckDimensions(std::vector<Dimension>& dimensions, bool nearest);
  void FailOverlap();

  std::vector<Lap> laps_;
};

}  // namespace ascops::checker
