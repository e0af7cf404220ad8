// Calls on tensors in UB.
#pragma once

#include "chips/types.h"
#include "units/rows.h"
#include "units/unit.h"
#include "units/vector/arithmetic.h"
#include "units/vector/lanes.h"

namespace ascops::checker {

class Vector final : public VectorModel, Unit {
 public:
  using Unit::Unit;

  void SetMaskMode(bool counter) override;
  void SetMask(uint64_t high, uint64_t low, MaskKind kind) override;
  uint64_t Control() override;
  void SetControl(Setting setting, uint64_t bits, uint64_t values) override;
  void InitState() override;
  void SetDeqScale(float scale) override;
  void Map(const char* call, int32_t option, const Span& span, const Operand* operands,
           int32_t size) override;
  void Compare(const char* call, AscendC::CMPMODE mode, const Span& span, const Operand& dst,
               const Operand& src0, const Operand& src1) override;
  void Select(AscendC::SELMODE mode, const Span& span, const Operand& dst, const Operand& bits,
              const Operand& src0, Operand src1) override;
  void MoveCompareMask(LocalView tensor, bool set) override;
  void Reduce(const char* call, Reduction reduction, const Span& span, const Operand& dst,
              const Operand& src, const Operand& scratch) override;
  uint64_t LastSum() override;
  void Brcb(const Operand& dst, const Operand& src, int64_t repeats) override;
  void Indexed(bool scatter, const Span& span, const Operand& walked, const Operand& indexed,
               LocalView offsets, uint32_t base) override;
  void GatherBlocks(const Operand& dst, const Operand& src, LocalView offsets,
                    int64_t repeats) override;
  uint64_t GatherMask(const Operand& dst, const Operand& src, const Operand& pattern, int64_t width,
                      int64_t repeats) override;
  uint64_t LastKept() override;
  void Transpose(const Operand& dst, const Operand& src) override;
  void TransposeBlocks(Type type, int32_t element_bytes, const Blocks& dst, const Blocks& src,
                       int64_t repeats) override;
  void TransposeImages(const Operand& dst, const Operand& src, LocalView scratch, int64_t images,
                       int64_t channels, int64_t pixels, bool channels_last) override;
  void Weave(bool apart, LocalView dst0, LocalView dst1, const Operand& src0, const Operand& src1,
             int64_t count) override;
  void Sort(LocalView dst, const Operand& scores, LocalView indices, int64_t repeats) override;
  void Merge(const Operand& dst, const LocalView* lists, const uint16_t* lengths, int32_t valid,
             bool stops, int64_t repeats) override;
  uint64_t Merged() override;
  void CopyWithin(LocalView dst, LocalView src, Rows rows) override;

  void CheckModesOff();

 private:
  // modes.cpp
  void CheckMaskMode(const Span& span, int64_t width, bool counts_repeats);

  // vector.cpp: lanes, and element-wise calls.
  bool Saturates(Type type, bool cast) const;
  Lanes BeginVector(const char* call, const Operand& widest, const Span& span,
                    int64_t most_repeats = UINT8_MAX);
  Located TouchLanes(const Operand& operand, const Lanes& lanes, Use use);
  Located TouchDestination(const Operand& dst, const Lanes& lanes);
  void CheckOverlap(const Operand& dst, const Operand& src, int64_t count);
  void CheckOverlap(const Operand& dst, const Operand& src, const Lanes& lanes,
                    bool may_accumulate = false);
  void ReportOverlap(const Operand& dst, const char* how);
  void CheckPlaces(Located& places, const Lanes& lanes);
  Lanes InPairs(const Lanes& lanes);
  Formula FormulaOf(Op op, int32_t option, const Operand* operands);

  // select.cpp
  Place TouchBits(const Operand& bits, int64_t bytes, Use use);

  // reduce.cpp
  void ClobberScratch(Reduction reduction, const Span& span, const Lanes& lanes,
                      const Operand& scratch);
  template <typename V>
  void ReduceAs(Reduction reduction, const Span& span, const Lanes& lanes, const Operand& dst,
                const Operand& src, const Operand& scratch);

  // gather.cpp
  struct Piece {
    int64_t to, from;
  };
  void MovePieces(const Operand& dst, const Operand& src, const std::vector<Piece>& pieces,
                  int64_t bytes);
  void RequireDefined(const Place& place, int64_t bytes);

  // transpose.cpp
  struct Stretch : Place {
    int64_t bytes;
  };
  Stretch TouchStretch(LocalView tensor, int64_t bytes, Use use, int64_t alignment = kBlock);
  void CheckApart(const Stretch& dst, const Stretch& other, const char* how);
  std::array<Place, 16> LocateBlocks(const Blocks& blocks, int64_t last_repeat);

  // sort.cpp
  void MergeOnce(const Operand& dst, const LocalView* lists, const uint16_t* lengths, int32_t count,
                 bool stops);
};

}  // namespace ascops::checker
