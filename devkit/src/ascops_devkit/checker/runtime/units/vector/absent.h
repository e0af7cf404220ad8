// The vector unit as a cube core has it: its registers are there, and its calls do nothing.
#pragma once

#include "context.h"

namespace ascops::checker {

class AbsentVector final : public VectorModel {
  using In = const Operand&;

 public:
  AbsentVector(Context& context, VectorModel& present) : context_(context), present_(present) {}

  void SetMaskMode(bool) override {}
  void SetMask(uint64_t, uint64_t, MaskKind) override {}
  void SetDeqScale(float) override {}
  uint64_t Control() override { return present_.Control(); }
  void SetControl(Setting setting, uint64_t bits, uint64_t values) override {
    present_.SetControl(setting, bits, values);
  }
  void InitState() override { present_.InitState(); }

  void Map(const char* call, int32_t, const Span&, const Operand*, int32_t) override { Skip(call); }
  void Compare(const char* call, AscendC::CMPMODE, const Span&, In, In, In) override { Skip(call); }
  void Select(AscendC::SELMODE, const Span&, In, In, In, Operand) override { Skip("Select"); }
  void MoveCompareMask(LocalView, bool set) override { Skip(set ? "SetCmpMask" : "GetCmpMask"); }
  void Reduce(const char* call, Reduction, const Span&, In, In, In) override { Skip(call); }
  uint64_t LastSum() override { return Skip("GetReduceRepeatSumSpr"); }
  void Brcb(In, In, int64_t) override { Skip("Brcb"); }
  void Indexed(bool scatter, const Span&, In, In, LocalView, uint32_t) override {
    Skip(scatter ? "Scatter" : "Gather");
  }
  void GatherBlocks(In, In, LocalView, int64_t) override { Skip("Gatherb"); }
  uint64_t GatherMask(In, In, In, int64_t, int64_t) override { return Skip("GatherMask"); }
  uint64_t LastKept() override { return Skip("GetRsvdCnt"); }
  void Transpose(In, In) override { Skip("Transpose"); }
  void TransposeBlocks(Type, int32_t, const Blocks&, const Blocks&, int64_t) override {
    Skip("TransDataTo5HD");
  }
  void TransposeImages(In, In, LocalView, int64_t, int64_t, int64_t, bool) override {
    Skip("Transpose");
  }
  void Weave(bool apart, LocalView, LocalView, In, In, int64_t) override {
    Skip(apart ? "DeInterleave" : "Interleave");
  }
  void Sort(LocalView, In, LocalView, int64_t) override { Skip("Sort32"); }
  void Merge(In, const LocalView*, const uint16_t*, int32_t, bool, int64_t) override {
    Skip("MrgSort");
  }
  uint64_t Merged() override { return Skip("GetMrgSortResult"); }
  void CopyWithin(LocalView, LocalView, Rows) override { Skip("DataCopy"); }

 private:
  uint64_t Skip(const char* call) { return context_.BeginOn(Kind::kVector, call), 0; }

  Context& context_;
  VectorModel& present_;
};

}  // namespace ascops::checker
