// A kernel's mistakes with a Matmul object, as findings. On the cpu back end these are empty.
#pragma once

#include "highlevel/matmul/plan.h"

namespace ascops::highlevel::product {

using checker::Grade;

template <typename... Value>
inline void Expect([[maybe_unused]] bool holds, [[maybe_unused]] const checker::Note& note,
                   [[maybe_unused]] Value... values) {
  if constexpr (checker::kOn) {
    if (!holds) checker::Report(note, values...);
  }
}

// A call that is out of order, or does not go with how the object was declared.
inline void ExpectUse(bool holds, const char* call, const char* message, const char* fix) {
  Expect(holds, {Grade::kStop, "matmul", call, message, fix});
}

inline void ExpectEnabled(bool enabled, const char* call, const char* option) {
  Expect(enabled,
         {Grade::kStop, "matmul", call, "%s has no code, since the config's %s leaves it out",
          "leave that option at its default"},
         call, option);
}

inline void CheckField(const char* call, const char* name, int64_t value, int64_t least,
                       int64_t most, int64_t unit = 1) {
  constexpr const char* kFix = "take the tiling from GetTiling, and test its result for -1";
  Expect(value >= least && value <= most,
         {Grade::kStop, "tiling", call, "the tiling's %s must be from %d to %d: it is %d", kFix},
         name, least, most, value);
  Expect(value % unit == 0,
         {Grade::kStop, "tiling", call, "the tiling's %s must be a multiple of %d: it is %d", kFix},
         name, unit, value);
}

inline void CheckFits(const char* call, const char* what, int64_t bytes, const char* memory,
                      TPosition position) {
  if constexpr (checker::kOn) {
    const int64_t capacity = model().Capacity(position);
    Expect(bytes <= capacity,
           {Grade::kStop, "tiling", call, "the tiling's %s takes %d bytes, and %s has %d",
            "make the base tile smaller, or keep fewer copies of it"},
           what, bytes, memory, capacity);
  }
}

inline void CheckDepth(const char* call, const char* name, int64_t depth, const char* steps,
                       int64_t load) {
  CheckField(call, name, depth, 1, INT32_MAX);
  Expect(depth == load || depth == 2 * load,
         {Grade::kWarning, "tiling", call,
          "the tiling's %s must be %s, which is %d, or twice that: it is %d",
          "change the depth along with the steps"},
         name, steps, load, depth);
}

inline void CheckTiling(const Plan& plan, const char* call) {
  if constexpr (!checker::kOn) return;
  const TCubeTiling& t = plan.tiling;
  const Kind& kind = *plan.kind;
  const int64_t bytes = kind.a.bytes;
  CheckField(call, "baseM", t.baseM, 16, 4080, 16);
  CheckField(call, "baseN", t.baseN, 16, 4080, 16);
  const int64_t k_unit = kind.b.may_transpose && bytes == 4 ? 8 : 16;
  CheckField(call, "baseK", t.baseK, k_unit, 4080, k_unit);
  CheckField(call, "dbL0A", t.dbL0A, 1, 2);
  CheckField(call, "dbL0B", t.dbL0B, 1, 2);
  CheckField(call, "dbL0C", t.dbL0C, 1, 2);
  CheckField(call, "isBias", t.isBias, 0, 1);
  CheckField(call, "iterateOrder", t.iterateOrder, 0, 1);
  CheckDepth(call, "depthA1", t.depthA1, "stepM * stepKa", int64_t{t.stepM} * t.stepKa);
  CheckDepth(call, "depthB1", t.depthB1, "stepN * stepKb", int64_t{t.stepN} * t.stepKb);
  const int64_t a = bytes * t.baseM * t.baseK, b = bytes * t.baseK * t.baseN;
  CheckFits(call, "baseM x baseK x dbL0A", a * t.dbL0A, "L0A", TPosition::A2);
  CheckFits(call, "baseK x baseN x dbL0B", b * t.dbL0B, "L0B", TPosition::B2);
  CheckFits(call, "baseM x baseN x dbL0C", 4 * t.baseM * t.baseN * t.dbL0C, "L0C", TPosition::CO1);
  // A constant tiling has isBias whether or not the kernel has a bias.
  const int64_t bias = t.isBias && kind.fixed.baseN == -1 ? t.baseN : 0;
  CheckFits(call, "bias of baseN", 4 * bias, "the bias table", TPosition::C2);
  const int64_t in_l1 = (kind.a.position == TPosition::TSCM ? 0 : a * t.depthA1) +
                        (kind.b.position == TPosition::TSCM ? 0 : b * t.depthB1);
  CheckFits(call, "depthA1 and depthB1 of base tiles", in_l1 + bias * kind.bias.bytes, "L1",
            TPosition::A1);
}

// The share is `rows` x `columns`, and spans `bytes` from the start of its tensor.
inline void CheckReach(const char* call, const char* name, const Given& at, int64_t rows,
                       int64_t columns, int64_t bytes) {
  if constexpr (checker::kOn) {
    const int64_t past = at.data ? model().Overrun(at.data, bytes) : bytes - at.local.bytes;
    Expect(past <= 0,
           {Grade::kStop, at.data ? "out-of-buffer" : "out-of-tensor", call,
            "this core's share of %s, %d x %d, runs %d bytes past the end of its tensor",
            "give a smaller last share to SetTail, and check the tensor's offset and SetOrgShape"},
           name, rows, columns, past);
  }
}

inline void CheckStored(const Plan& plan, const char* call, const char* name, const Stored& x,
                        int64_t start) {
  Expect(x.in_strips ? x.rows <= x.pitch : x.columns <= x.pitch || x.rows == 1,
         {Grade::kStop, "matmul", call,
          "this core's share of %s has %d %s, and the whole matrix only %d",
          "give the whole matrices' sizes to SetOrgShape"},
         name, x.in_strips ? x.rows : x.columns, x.in_strips ? "rows" : "columns", x.pitch);
  Expect(x.in_strips || x.pitch <= UINT16_MAX || x.rows == 1 || !On910B() ||
             plan.config().intrinsicsCheck,
         {Grade::kStop, "matmul", call, "%s has rows of %d elements, and one copy steps over 65535",
          "set intrinsicsCheck in the MatmulConfig"},
         name, x.pitch);
  CheckReach(call, name, x.at, x.rows, x.columns, start + x.Bytes());
}

// Whether the object has been told all that a product needs.
inline void CheckReady(const Plan& plan, const char* call) {
  if constexpr (!checker::kOn) return;
  const Kind& kind = *plan.kind;
  ExpectUse(plan.has_tiling, call, "the Matmul object has no tiling",
            "pass one to REGIST_MATMUL_OBJ, or to Init");
  ExpectUse(plan.a.IsSet() || kind.fetch_a, call, "the Matmul object has no A",
            "call SetTensorA first, with a tensor that has its SetGlobalBuffer");
  ExpectUse(plan.b.IsSet() || kind.fetch_b, call, "the Matmul object has no B",
            "call SetTensorB first, with a tensor that has its SetGlobalBuffer");
  Expect(plan.m > 0 && plan.n > 0 && plan.k > 0,
         {Grade::kStop, "matmul", call, "this core's share is %d x %d x %d, and none may be empty",
          "skip the product on a core that has no share"},
         plan.m, plan.n, plan.k);
  const CubeFormat by_columns = CubeFormat::COLUMN_MAJOR;
  Expect(!On910B() || (kind.a.format != by_columns && kind.b.format != by_columns &&
                       kind.c.format != by_columns && !plan.config().enableRelu &&
                       kind.part != Part::kHalfOfRows && kind.part != Part::kHalfOfColumns),
         {Grade::kStop, "unsupported", call,
          "only the 950's Matmul has COLUMN_MAJOR, enableRelu and the split policies",
          "do without, or run on ascend950"});
  ExpectUse(kind.a.format != CubeFormat::VECTOR || plan.m == 1, call,
            "an A of format VECTOR has one row, and the share has more", "give A the format ND");
}

}  // namespace ascops::highlevel::product
