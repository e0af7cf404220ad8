// The launches that come before and after CAME's passes over a matrix. The first two give the three
// factors of 1 / sqrt(r' * c' / d). The roots are taken apart because r' * c' underflows where the
// gradient is zero.
//
// Build: came_{means|averages}<FLOATS>
// Build: merge_sums
#include "ascops/rows.h"
#include "averages.h"

namespace ascops {

// The whole matrix is N by M. A whole step is `published`: it gives 1 - beta, and in place of each
// sum 1 - beta times the mean.
struct MeansTiling {
  RowsTiling driver;
  float inverse_n;
  float inverse_m;
  bool published;
};

struct AveragesTiling {
  MapTiling driver;  // For the longer of r and c.
  int64_t lengths[2];
  float inverse_terms[2];
  bool published;
};

// sqrt(d), where d is the mean of r' over all shards. A row is the r of a matrix, not yet updated.
struct MeanRoot {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> r, const Value& total, Value& root) const {
    if (sum_r) {
      root = ScalarAt(sum_r) * inverse_n;
    } else {
      root = rows.Sum(r * inverse_n);  // Each term is divided, since the bare sum may overflow.
    }
    root = Sqrt(Faded(decay.keep, root) + decay.gain * total);
  }

  Decay decay;
  float inverse_n;
  GM_ADDR sum_r;
};

template <typename T>
__global__ __vector__ void came_means(GM_ADDR r, GM_ADDR beta, GM_ADDR total, GM_ADDR sum_r,
                                      GM_ADDR roots, GM_ADDR workspace, MeansTiling t) {
  Decay decay = DecayOf(ScalarAt(beta), t.published);
  decay.gain = t.published ? 1.0f : decay.gain * t.inverse_n * t.inverse_m;
  ForEachRow(t.driver, workspace, MeanRoot{decay, t.inverse_n, sum_r}, In<T>(r),
             RowIn<float>(total), RowOut<float>(roots));
}

template <typename T>
struct Average {
  __aicore__ inline void operator()(Value& average, const Value& sums, Value& factors) const {
    average = Faded(decay.keep, average) + decay.gain * sums;
    factors = 1 / Sqrt(Rounded<T>(average));
  }

  Decay decay;
};

template <typename T>
__global__ __vector__ void came_averages(GM_ADDR r, GM_ADDR c, GM_ADDR beta, GM_ADDR row_sums,
                                         GM_ADDR col_sums, GM_ADDR row_factors, GM_ADDR col_factors,
                                         AveragesTiling t) {
  for (int32_t axis = 0; axis < 2; ++axis) {
    GM_ADDR average = axis ? c : r;
    GM_ADDR sums = axis ? col_sums : row_sums;
    GM_ADDR factors = axis ? col_factors : row_factors;
    Decay decay = DecayOf(ScalarAt(beta), t.published);
    decay.gain = t.published ? 1.0f : decay.gain * t.inverse_terms[axis];
    t.driver.elements = t.lengths[axis];
    Map(t.driver, Average<T>{decay}, InOut<T>(average), In<float>(sums), Out<float>(factors));
  }
}

// Adds up partial sums in a fixed order, which atomic additions would not have.
__global__ __vector__ void merge_sums(GM_ADDR parts, GM_ADDR total, MergeTiling t) {
  Merge<float>(t, parts, total);
}

}  // namespace ascops
