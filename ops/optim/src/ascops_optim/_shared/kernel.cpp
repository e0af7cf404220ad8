// The launches that come before and after CAME's passes over a matrix.
#include "pattern.h"
#include "scalars.h"
#include "state.h"
#include "total.h"

using namespace AscendC;
using namespace ascops;

struct FactorsTiling {
  int64_t batches;
  int64_t rows;
  int64_t cols;
  int32_t tile;
  int32_t stack;  // Matrices taken at once. If it is more than 1, their rows fit in a tile.
  int32_t buffers;
  float inverse_rows;  // 1 / N
  float inverse_cols;  // 1 / M
  bool has_sum_r;
  bool published;  // It is given 1 - beta.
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

// r or c: a moving average of the means along one axis.
template <typename T>
class Average {
 public:
  __aicore__ inline Average(TPipe& pipe, const FactorsTiling& t, GM_ADDR average, GM_ADDR sums,
                            float keep, float gain)
      : average_(pipe, average, t.tile, t.buffers),
        sums_in_(pipe, sums, t.tile, t.buffers),
        rounded_(Scratch<T>(pipe, t.tile)),
        keep_(keep),
        gain_(gain) {}

  // Updates a tile, and sets factors = numerators / sqrt(average'), with average' as it is stored.
  __aicore__ inline void Update(const LocalTensor<float>& factors,
                                const LocalTensor<float>& numerators, int64_t at, int32_t count) {
    const auto updated = average_.Decayed(keep_, at, count);
    const auto sums = sums_in_.Load(at, count);
    Axpy(updated, sums, gain_, count);
    PipeBarrier<PIPE_V>();
    if constexpr (!kIsFloat<T>) {
      Cast(rounded_, updated, RoundMode::CAST_RINT, count);
      PipeBarrier<PIPE_V>();
      Widen(updated, rounded_, count);
      PipeBarrier<PIPE_V>();
    }
    Sqrt(sums, updated, count);
    PipeBarrier<PIPE_V>();
    Div(factors, numerators, sums, count);
    sums_in_.Release();
    average_.Store(at, count);
  }

 private:
  State<T> average_;
  TileReader<float> sums_in_;
  LocalTensor<T> rounded_;
  float keep_, gain_;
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
  Average<T> rows(pipe, t, r, row_sums, decay.keep, decay.gain * t.inverse_cols);
  Average<T> cols(pipe, t, c, col_sums, decay.keep, decay.gain * t.inverse_rows);
  TileReader<T> r_in(pipe, r, t.tile, t.buffers);
  TileReader<float> total_in(pipe, total, t.stack, t.buffers), sum_r_in(pipe, sum_r, 1, t.buffers);
  TileWriter<float> factors_out(pipe, workspace, t.tile, t.buffers);
  Total old_r(pipe, Lesser<int64_t>(t.tile, t.rows + 1));
  const Pattern row_starts(pipe, t.stack > 1 ? t.stack : 0, t.rows, 1);
  const Pattern own_matrix(pipe, t.stack > 1 ? t.stack : 0, 1, 1, t.rows);
  const auto d = Scratch<float>(pipe, t.stack), uniform = Scratch<float>(pipe, t.tile);

  const Range batches = ShareOf(t.batches, t.stack);
  for (int64_t batch = batches.begin; batch < batches.end; batch += t.stack) {
    const int32_t matrices = Lesser<int64_t>(t.stack, batches.end - batch);
    const int64_t begin = batch * t.rows, end = begin + matrices * t.rows;
    if (t.has_sum_r) {
      sum_r_in.LoadInto(d, batch, 1);
    } else {
      for (int64_t at = begin; at < end; at += t.tile) {
        const int32_t count = Lesser<int64_t>(t.tile, end - at);
        const auto old = r_in.Load(at, count);
        t.stack > 1 ? row_starts.Sum(d, old, matrices, t.rows) : old_r.AddValues(old, count);
        r_in.Release();
      }
      if (t.stack == 1) old_r.Finish(d);
      PipeBarrier<PIPE_V>();
    }
    Muls(d, d, decay.keep * t.inverse_rows, matrices);
    PipeBarrier<PIPE_V>();
    Axpy(d, total_in.Load(batch, matrices), decay.gain * t.inverse_rows * t.inverse_cols, matrices);
    total_in.Release();
    PipeBarrier<PIPE_V>();
    Sqrt(d, d, matrices);
    if (t.stack == 1) Duplicate(uniform, ReadScalar(d), Lesser<int64_t>(t.tile, t.rows));
    const auto roots = t.stack == 1 ? uniform : own_matrix.Pick(d, 0, end - begin);
    for (int64_t at = begin; at < end; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, end - at);
      rows.Update(factors_out.Begin(), roots, at, count);
      factors_out.Store(at, count);
    }
  }
  PipeBarrier<PIPE_V>();
  Duplicate(uniform, 1.0f, t.tile);
  const Range share = ShareOf(t.batches * t.cols, kRepeatFloats);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    const int32_t count = Lesser<int64_t>(t.tile, share.end - at);
    cols.Update(factors_out.Begin(), uniform, at, count);
    factors_out.Store(t.batches * t.rows + at, count);
  }
}

// Adds up partial sums in a fixed order, which atomic additions would not have.
__global__ __vector__ void merge_sums(GM_ADDR row_sums, GM_ADDR col_sums, GM_ADDR total,
                                      GM_ADDR workspace, MergeTiling t) {
  TPipe pipe;
  TileReader<float> parts_in(pipe, workspace, t.tile, t.buffers);
  TileWriter<float> outs[] = {{pipe, row_sums, t.tile, t.buffers},
                              {pipe, col_sums, t.tile, t.buffers},
                              {pipe, total, t.tile, t.buffers}};
  for (int32_t which = 0; which < 3; ++which) {
    const int64_t length = t.length[which];
    const Range share = ShareOf(length, kRepeatFloats);
    for (int64_t at = share.begin; at < share.end; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, share.end - at), pitch = Pitch<float>(count);
      // The gap between two rows of a copy has 32 bits, and their number has 12.
      const int32_t most = length < 1 << 30 ? Lesser(t.tile / pitch, 4095) : 1;
      const auto sums = outs[which].Begin();
      Duplicate(sums, 0.0f, count);
      for (int64_t part = 0; part < t.parts[which]; part += most) {
        const int32_t rows = Lesser<int64_t>(most, t.parts[which] - part);
        const int64_t gap = rows > 1 ? length - count : 0;
        const auto parts = parts_in.Load(t.at[which] + part * length + at, count, rows, gap);
        for (int32_t i = 0; i < rows; ++i) {
          PipeBarrier<PIPE_V>();
          Add(sums, sums, parts[i * pitch], count);
        }
        parts_in.Release();
      }
      outs[which].Store(at, count);
    }
  }
}
