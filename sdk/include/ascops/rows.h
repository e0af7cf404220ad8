// The row driver. `ascops.drivers.rows` is its tiling, and docs/library.md its manual.
#pragma once

#include "ascops/rows/kept.h"
#include "ascops/rows/padded.h"
#include "ascops/rows/turned.h"

namespace ascops {

// Apart from the entry's flattened function, which then compiles far sooner.
template <typename Formula, typename Arrays>
__attribute__((noinline)) __aicore__ void RunTiled(RowsTiling t, GM_ADDR workspace, Formula formula,
                                                   Arrays arrays) {
  AscendC::TPipe pipe;
  if constexpr (!kJoinsSteps) {
    if (!t.turned) return PaddedRows<Arrays, Formula>(pipe, t, formula, arrays).Run(workspace);
  }
  TurnedRows<Arrays, Formula>(pipe, t, formula, arrays).Run(workspace);
}

// Calls formula(rows, arguments...) for every row. The argument for an array is a Value if it has
// one number for each row, and otherwise a Row<n>, where n counts the arrays from 0.
template <typename Formula, typename... A>
__aicore__ inline void ForEachRow(const RowsTiling& t, GM_ADDR workspace, const Formula& formula,
                                  const A&... array) {
  using All = Arrays<A...>;
  static_assert(All::template kLaid<Layout::kWhole> == 0 && (All::kRead & All::kWritten) == 0,
                "ForEachRow takes no Sum and no InOut; an array may be both an In and an Out");
  const All arrays{{array.address...}};
  if (All::kSummed != 0 && t.stage > 2 * t.reductions) {
    const MergeTiling merge{t.groups, t.cols, t.tile, t.tile_rows, t.buffers};
    return MergeSummed(merge, workspace, arrays, typename All::Each());
  }
  if (t.tile_rows > 0) return RunTiled(t, workspace, formula, arrays);
  AscendC::TPipe pipe;
  KeptRows<All, Formula>(pipe, t, workspace, formula, arrays).Run();
}

}  // namespace ascops
