#include "../compact/arch35/compact.h"
#include "op_kernel/rank.h"

// The dialect has functions of this name too.
extern "C" __global__ __aicore__ void max(GM_ADDR x, GM_ADDR limit, GM_ADDR calls,
                                          GM_ADDR calls_out, GM_ADDR kept, GM_ADDR total,
                                          GM_ADDR shapes, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(keyed, tiling);
  const CompactTiling t{keyed.compact.count, keyed.compact.limit};
  extern __ubuf__ DTYPE_CALLS counts[];
  counts[7] = At<DTYPE_CALLS>(calls).GetValue(0);
  At<DTYPE_CALLS_REF>(calls_out).SetValue(0, counts[7] + STEP);
  At<uint64_t>(shapes).SetValue(0, kRankOfARow);
  At<uint64_t>(shapes).SetValue(1, Compact(t, At<float>(x), At<float>(kept), At<float>(total)));
  Flush(At<float>(kept));
}
