// The launches that come before and after CAME's passes over a matrix.
//
// Build: came_factors<FLOATS>
// Build: merge_sums
#include "pattern.h"
#include "scalars.h"
#include "state.h"
#include "total.h"

namespace ascops {

using namespace AscendC;

struct FactorsTiling {
  int64_t batches;
  int64_t rows;
  int64_t cols;
  int32_t tile;
  int32_t step;        // The tile of c.
  int32_t stack;       // Matrices taken at once. If it is more than 1, their rows fit in a tile.
  float inverse_rows;  // 1 / N
  float inverse_cols;  // 1 / M
  bool has_sum_r;
  bool published;  // It is given 1 - beta, and in place of each sum 1 - beta times the mean.
};

// For the rows, the columns and the whole: the workspace holds [parts][length] floats at `at`.
struct MergeTiling {
  int64_t at[3];
  int64_t parts[3];
  int64_t length[3];
  int32_t tile;
  int32_t buffers;
};

namespace {

// came_factors has seven inputs, and the 910B has event ids for eight of their buffers.
constexpr int32_t kBuffers = 1;

// r or c: a moving average of the means along one axis.
template <typename T>
struct Average {
  __aicore__ inline Average(TPipe& pipe, const FactorsTiling& t, GM_ADDR state, GM_ADDR sums,
                            GM_ADDR factors, Decay decay, float inverse_terms)
      : average(pipe, state, t.tile, kBuffers),
        sums_in(pipe, sums, t.tile, kBuffers),
        factors_out(pipe, factors, t.tile, kBuffers),
        rounded(Scratch<T>(pipe, t.tile)),
        keep(decay.keep),
        gain(t.published ? 1.0f : decay.gain * inverse_terms) {}

  // Updates a tile, and writes factors = numerators / sqrt(average'), with average' as it is
  // stored.
  __aicore__ inline void Step(int64_t at, int32_t count) {
    const auto updated = average.Decayed(keep, at, count);
    const auto sums = sums_in.Load(at, count);
    Axpy(updated, sums, gain, count);
    PipeBarrier<PIPE_V>();
    if constexpr (!kIsFloat<T>) {
      Cast(rounded, updated, RoundMode::CAST_RINT, count);
      PipeBarrier<PIPE_V>();
      Widen(updated, rounded, count);
      PipeBarrier<PIPE_V>();
    }
    Sqrt(sums, updated, count);
    PipeBarrier<PIPE_V>();
    Div(factors_out.Begin(), numerators, sums, count);
    sums_in.Release();
    average.Store(at, count);
    factors_out.Store(at, count);
  }

  State<T> average;
  TileReader<float> sums_in;
  TileWriter<float> factors_out;
  LocalTensor<T> rounded;
  float keep, gain;
  LocalTensor<float> numerators;
};

// The sum of each matrix's r over N. Each term is divided, since the bare sum may overflow.
template <typename T>
class MeansOfR {
 public:
  __aicore__ inline MeansOfR(TPipe& pipe, const FactorsTiling& t, GM_ADDR r, GM_ADDR sum_r)
      : t_(t),
        r_in_(pipe, r, t.tile, kBuffers),
        given_(pipe, sum_r, 1, kBuffers),
        total_(pipe, Lesser<int64_t>(t.tile, t.rows + 1)),
        starts_(pipe, t.stack > 1 ? t.stack : 0, t.rows, 1) {}

  __aicore__ inline void LoadInto(const LocalTensor<float>& dst, int64_t batch, int32_t matrices) {
    if (t_.has_sum_r) {
      given_.LoadInto(dst, batch, 1);
      Muls(dst, dst, t_.inverse_rows, 1);
    } else {
      Add(dst, batch, matrices);
    }
    PipeBarrier<PIPE_V>();
  }

 private:
  __aicore__ inline void Add(const LocalTensor<float>& dst, int64_t batch, int32_t matrices) {
    const int64_t end = (batch + matrices) * t_.rows;
    for (int64_t at = batch * t_.rows; at < end; at += t_.tile) {
      const int32_t count = Lesser<int64_t>(t_.tile, end - at);
      const auto r = r_in_.Load(at, count);
      Muls(r, r, t_.inverse_rows, count);
      t_.stack > 1 ? starts_.Sum(dst, r, matrices, t_.rows) : total_.AddValues(r, count);
      r_in_.Release();
    }
    if (t_.stack == 1) total_.Finish(dst);
  }

  const FactorsTiling& t_;
  TileReader<T> r_in_;
  TileReader<float> given_;
  Total total_;
  Pattern starts_;
};

}  // namespace

// Updates r and c, and leaves sqrt(d) / sqrt(r') and then 1 / sqrt(c') in the workspace. The roots
// are taken apart because r' * c' underflows where the gradient is zero. One core takes all of a
// matrix's r, since d needs its sum from before the update.
template <typename T>
__global__ __vector__ void came_factors(GM_ADDR r, GM_ADDR c, GM_ADDR beta, GM_ADDR row_sums,
                                        GM_ADDR col_sums, GM_ADDR total, GM_ADDR sum_r,
                                        GM_ADDR workspace, FactorsTiling t) {
  TPipe pipe;
  const Decay decay(ReadScalars(pipe, {beta}).values[0], t.published);
  GM_ADDR col_factors = workspace + t.batches * t.rows * sizeof(float);
  Average<T> rows(pipe, t, r, row_sums, workspace, decay, t.inverse_cols);
  Average<T> cols(pipe, t, c, col_sums, col_factors, decay, t.inverse_rows);
  MeansOfR<T> old_r(pipe, t, r, sum_r);
  TileReader<float> total_in(pipe, total, t.stack, kBuffers);
  const Pattern own_matrix(pipe, t.stack > 1 ? t.stack : 0, 1, 1, t.rows);
  const auto d = Scratch<float>(pipe, t.stack), uniform = Scratch<float>(pipe, t.tile);
  const float of_total = t.published ? 1.0f : decay.gain * t.inverse_rows * t.inverse_cols;

  const Range batches = ShareOf(t.batches, t.stack);
  for (int64_t batch = batches.begin; batch < batches.end; batch += t.stack) {
    const int32_t matrices = Lesser<int64_t>(t.stack, batches.end - batch);
    const int64_t begin = batch * t.rows, end = begin + matrices * t.rows;
    old_r.LoadInto(d, batch, matrices);
    Fade(d, d, decay.keep, matrices);
    PipeBarrier<PIPE_V>();
    Axpy(d, total_in.Load(batch, matrices), of_total, matrices);
    total_in.Release();
    PipeBarrier<PIPE_V>();
    Sqrt(d, d, matrices);
    if (t.stack == 1) Duplicate(uniform, ReadScalar(d), t.tile);
    rows.numerators = t.stack > 1 ? own_matrix.Pick(d, 0, end - begin) : uniform;
    for (int64_t at = begin; at < end; at += t.tile)
      rows.Step(at, Lesser<int64_t>(t.tile, end - at));
  }
  PipeBarrier<PIPE_V>();
  Duplicate(uniform, 1.0f, t.step);
  cols.numerators = uniform;
  const Range share = ShareOf(t.batches * t.cols, kRepeatFloats);
  ForEachTile(cols, share.begin, share.end, t.step);
}

// Adds up partial sums in a fixed order, which atomic additions would not have.
__global__ __vector__ void merge_sums(GM_ADDR row_sums, GM_ADDR col_sums, GM_ADDR total,
                                      GM_ADDR workspace, MergeTiling t) {
  TPipe pipe;
  TileReader<float> parts_in(pipe, workspace, t.tile, t.buffers);
  TileWriter<float> outs[] = {{pipe, row_sums, t.tile, t.buffers},
                              {pipe, col_sums, t.tile, t.buffers},
                              {pipe, total, t.tile, t.buffers}};
  Totals sums(pipe, t.tile);
  for (int32_t which = 0; which < 3; ++which) {
    const int64_t length = t.length[which];
    const Range share = ShareOf(length, kRepeatFloats);
    for (int64_t at = share.begin; at < share.end; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, share.end - at), pitch = Pitch<float>(count);
      // The gap between two rows of a copy has 32 bits, and their number has 12.
      const int32_t most = length < 1 << 30 ? Lesser(t.tile / pitch, 4095) : 1;
      PipeBarrier<PIPE_V>();
      sums.Start(count);
      for (int64_t part = 0; part < t.parts[which]; part += most) {
        const int32_t rows = Lesser<int64_t>(most, t.parts[which] - part);
        const int64_t gap = rows > 1 ? length - count : 0;
        const auto parts = parts_in.Load(t.at[which] + part * length + at, count, rows, gap);
        for (int32_t i = 0; i < rows; ++i) sums.AddTerm(parts[i * pitch]);
        parts_in.Release();
      }
      outs[which].StoreFrom(sums.Finish(), at, count);
    }
  }
}

}  // namespace ascops
