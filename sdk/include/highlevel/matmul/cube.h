// One tile of a product, in the cube's basic calls.
//
// Every flag is waited for as soon as it is set, so none is up between two calls of the object. Two
// buffers still overlap: a load waits only for the step before the last.
#pragma once

#include "ascendc/cube/calls.h"
#include "highlevel/matmul/rules.h"

namespace ascops::highlevel::product {

template <HardEvent event>
inline void Order() {
  if constexpr (checker::kOn) {
    const int32_t id = checker::sync().NextEventId(event, false);
    SetFlag<event>(id);
    WaitFlag<event>(id);
  }
}

template <typename T>
inline GlobalTensor<T> Global(const uint8_t* data) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer((T*)data);
  return tensor;
}

template <typename T>
inline LocalTensor<T> Local(const LocalView& view, int64_t byte_offset = 0) {
  return LocalTensor<uint8_t>(view)[byte_offset].template ReinterpretCast<T>();
}

// An operand's buffers in L1 and L0.
struct Stages {
  int64_t bytes;  // Of one tile.
  int32_t in_l1, in_l0;
  LocalView l1 = {}, l0 = {};
};

// The cube's memories, as an object uses them.
struct Memory {
  Stages a, b;
  int64_t c_bytes, columns;
  LocalView c = {}, bias_l1 = {}, bias = {}, scales = {};

  static Memory For(const Plan& plan) {
    const TCubeTiling& t = plan.tiling;
    const Kind& kind = *plan.kind;
    // 8-bit fractals are transposed in squares of 32 x 32.
    const int64_t unit = kind.a.bytes == 1 ? 32 : 16, k = Up(t.baseK, unit) * kind.a.bytes;
    const int64_t m =
        Up(t.baseM, kind.a.may_transpose || kind.a.format != CubeFormat::ND ? unit : 16);
    const int64_t n = Up(t.baseN, unit);
    const auto depth = [](const Side& side, int32_t depth) {
      return side.position == TPosition::TSCM ? 0 : int32_t(Least(depth, 2));
    };
    return {{m * k, depth(kind.a, t.depthA1), t.dbL0A},
            {n * k, depth(kind.b, t.depthB1), t.dbL0B},
            4 * m * n,
            n};
  }

  // take(position, bytes) gives each of its parts.
  template <typename Take>
  void Divide(const Plan& plan, bool has_bias, Take take) {
    if (a.in_l1) a.l1 = take(TPosition::A1, a.bytes * a.in_l1);
    if (b.in_l1) b.l1 = take(TPosition::B1, b.bytes * b.in_l1);
    a.l0 = take(TPosition::A2, a.bytes * a.in_l0), b.l0 = take(TPosition::B2, b.bytes * b.in_l0);
    if (plan.kind->c.position != TPosition::CO1) c = take(TPosition::CO1, c_bytes);
    if (plan.scales.data) scales = take(TPosition::C1, 8 * columns);
    if (!has_bias) return;
    bias_l1 = take(TPosition::C1, Up(columns * plan.kind->bias.bytes, 64));
    bias = take(TPosition::C2, Up(4 * columns, 128));
  }
};

// What one tile is the product of. The bias starts at the share's first column.
struct Factors {
  Stored a, b;
  Given bias;
};

template <typename T, typename Bias, typename Dst>
class Cube {
 public:
  using Sum = typename GetMmDstType<T>::Type;

  Cube(const Plan& plan, const Memory& memory) : plan_(plan), memory_(memory) {}

  // The rows that a tile has in L0C. One row alone would make Mmad read A as a vector.
  static int64_t Rows(const Stored& a, const Tile& tile) {
    return sizeof(T) == 1 && a.transposed ? Up(tile.m, 32) : Most(tile.m, 2);
  }

  void Multiply(const LocalView& sums, const Factors& x, const Tile& tile, bool adds) const {
    const bool has_bias = x.bias.IsSet() && !adds && tile.first_k == 0;
    // The last tile may have been another object's, with buffers of other sizes.
    Order<HardEvent::MTE1_MTE2>();
    Order<HardEvent::M_MTE1>();
    if (has_bias) LoadBias(x.bias, tile);
    if constexpr (checker::kOn && sizeof(T) == 4) {
      if (plan_.hf32) SetHF32Mode(true), SetHF32TransMode(plan_.hf32_mode);
    }
    MmadParams params;
    params.m = Rows(x.a, tile);
    params.n = sizeof(T) == 1 && !x.b.transposed ? Up(tile.n, 32) : tile.n;
    params.kDirectionAlign = sizeof(T) == 4 && x.a.transposed && On910B();
    const Stages &a = memory_.a, &b = memory_.b;
    const bool l1_twice = a.in_l1 != 1 && b.in_l1 != 1, l0_twice = a.in_l0 == 2 && b.in_l0 == 2;
    const int64_t base_k = plan_.tiling.baseK;
    for (int64_t step = 0; step * base_k < tile.k; ++step) {
      const int64_t at = tile.first_k + step * base_k, k = Least(base_k, tile.k - step * base_k);
      const Piece a1 = Fetch(x.a, true, a, step, tile.row, tile.m, at, k);
      const Piece b1 = Fetch(x.b, false, b, step, tile.column, tile.n, at, k);
      Order<HardEvent::MTE2_MTE1>();
      if (l1_twice) Order<HardEvent::MTE1_MTE2>();
      const auto a0 = Local<T>(a.l0, step % a.in_l0 * a.bytes);
      const auto b0 = Local<T>(b.l0, step % b.in_l0 * b.bytes);
      Lower(a0, a1, true, x.a.transposed);
      Lower(b0, b1, false, x.b.transposed);
      if (!l1_twice) Order<HardEvent::MTE1_MTE2>();
      Order<HardEvent::MTE1_M>();
      if (l0_twice) Order<HardEvent::M_MTE1>();
      if (step == 0) Order<HardEvent::FIX_M>();
      PipeBarrier<PIPE_M>();
      params.k = k;
      params.cmatrixInitVal = step == 0 && !adds && !has_bias;
      if (step == 0 && has_bias) {
        Mmad(Local<Sum>(sums), a0, b0, Local<Sum>(memory_.bias), params);
      } else {
        Mmad(Local<Sum>(sums), a0, b0, params);
      }
      if (!l0_twice) Order<HardEvent::M_MTE1>();
    }
    if constexpr (checker::kOn && sizeof(T) == 4) {
      if (plan_.hf32) SetHF32Mode(false);
    }
  }

  // Writes `part` of the tile in L0C, which has `rows` there, at that offset of the target.
  void Store(const Target& target, int64_t offset, const Tile& tile, const Tile& part, int64_t rows,
             uint8_t atomic) const {
    const int64_t stride = Up(rows, 16);
    const auto sums =
        Local<Sum>(memory_.c)[(part.column - tile.column) * stride + (part.row - tile.row) * 16];
    const auto dst = Global<Dst>(target.data)[offset];
    const auto scales = StageScales(part);
    Order<HardEvent::M_FIX>();
    SetAtomic(atomic);
    if (plan_.kind->store) {
      Delegate(dst, sums, target, part, stride, scales);
    } else if (target.format == CubeFormat::COLUMN_MAJOR) {
      FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params;
      params.params.srcNzC0Stride = 1;
      Drain<CFG_COLUMN_MAJOR>(dst, sums, scales, params, part.m, part.n, stride, target.pitch);
    } else if (target.format == CubeFormat::NZ) {
      FixpipeParamsV220 params;
      params.isChannelSplit = target.width == 8;
      const int64_t blocks = target.pitch * target.width * sizeof(Dst) / 32;
      Drain<CFG_NZ>(dst, sums, scales, params, part.m, Up(part.n, target.width), stride, blocks);
    } else {
      const bool padded = plan_.kind->c.format == CubeFormat::ND_ALIGN;
      const int64_t n = padded ? Up(part.n, Least(32 / sizeof(Dst), 16)) : part.n;
      Drain<CFG_ROW_MAJOR>(dst, sums, scales, FixpipeParamsV220(), part.m, n, stride, target.pitch);
    }
    if (atomic) SetAtomicNone();
    if (plan_.scales.data) Order<HardEvent::FIX_MTE2>();
  }

  // Whether C's type needs a scale.
  static constexpr bool kScaled = sizeof(Dst) == 1 || (sizeof(T) == 1 && sizeof(Dst) == 2);

 private:
  static constexpr int64_t kWidth = 32 / sizeof(T), kFractal = 16 * kWidth;

  // A tile in L1, in strips of `pitch` rows.
  struct Piece {
    LocalTensor<T> at;
    int64_t rows, columns, pitch;
  };

  // `first` and `size` are along A's m or B's n.
  Piece Fetch(const Stored& x, bool is_a, const Stages& stages, int64_t step, int64_t first,
              int64_t size, int64_t first_k, int64_t k) const {
    const bool k_is_rows = x.transposed == is_a;
    const int64_t rows = k_is_rows ? k : size, columns = k_is_rows ? size : k;
    const int64_t offset = k_is_rows ? x.Offset(first_k, first) : x.Offset(first, first_k);
    if (!stages.in_l1) return {Local<T>(x.at.local)[offset], rows, columns, x.pitch};

    const int64_t pitch = Up(rows, sizeof(T) == 1 && k_is_rows ? 32 : 16);
    const auto dst = Local<T>(stages.l1, step % stages.in_l1 * stages.bytes);
    const auto src = Global<T>(x.at.data)[offset];
    const TCubeTiling& t = plan_.tiling;
    if (const auto own = is_a ? plan_.kind->fetch_a : plan_.kind->fetch_b) {
      const int32_t outer = first / (is_a ? t.baseM : t.baseN), inner = first_k / t.baseK;
      own(dst.template ReinterpretCast<int8_t>(), x.at.data, is_a ? outer : inner,
          is_a ? inner : outer, is_a ? size : k, is_a ? k : size, plan_.tiling_pointer,
          plan_.data_pointer);
    } else if (x.in_strips) {
      for (int64_t strip = 0; strip * kWidth < columns; ++strip) {
        DataCopy(dst[strip * pitch * kWidth], src[strip * x.pitch * kWidth], rows * kWidth);
      }
    } else if (x.pitch > UINT16_MAX && On910B()) {
      for (int64_t row = 0; row < rows; ++row) {
        CopyIn(dst[row * kWidth], src[row * x.pitch], 1, columns, columns, pitch);
      }
    } else {
      CopyIn(dst, src, rows, columns, x.pitch, pitch);
    }
    return {dst, rows, columns, pitch};
  }

  template <typename U>
  static void CopyIn(const LocalTensor<U>& dst, const GlobalTensor<U>& src, int64_t rows,
                     int64_t columns, int64_t src_pitch, int64_t dst_pitch) {
    DataCopy(dst, src, Nd2NzParams(1, rows, columns, 0, src_pitch, dst_pitch, 1, 0));
  }

  // From L1 to L0A or L0B, where k runs along each row of a fractal.
  static void Lower(const LocalTensor<T>& dst, const Piece& src, bool is_a, bool transposed) {
    const bool turns = transposed == is_a;
    const int64_t rows = Up(src.rows, turns && sizeof(T) == 1 ? 32 : 16);
    const int64_t columns = Up(src.columns, turns ? Most(kWidth, 16) : kWidth);
    const int64_t down = rows / 16, across = columns / kWidth, pitch = src.pitch / 16;
    if (!On910B()) {
      const int64_t stride = turns ? columns / 16 : down;
      return LoadData(dst, src.at, LoadData2DParamsV2(0, 0, down, across, pitch, stride, turns, 0));
    }
    if constexpr (checker::kOn && sizeof(T) == 4) {
      if (turns) return TurnWords(dst, src, is_a);
    } else if constexpr (checker::kOn && sizeof(T) == 1) {
      if (turns) return TurnBytes(dst, src, is_a, down / 2, across);
    }
    // Each line of fractals in L0 is a row of them in L1 or, if the matrix is transposed, a strip.
    const int64_t lines = transposed ? across : down, length = transposed ? down : across;
    for (int64_t line = 0; line < lines; ++line) {
      LoadData(dst[line * length * kFractal], src.at[line * (transposed ? pitch : 1) * kFractal],
               LoadData2DParams(0, length, transposed ? 1 : pitch, 0, 0, turns, 0));
    }
  }

  // The 910B transposes floats by img2col, with a filter of 1 x 1.
  static void TurnWords(const LocalTensor<T>& dst, const Piece& src, bool is_a) {
    LoadData3DParamsV2<T> params;
    params.l1H = 1, params.l1W = src.pitch;
    params.channelSize = Up(src.columns, kWidth), params.kExtension = Up(src.columns, kWidth);
    params.mExtension = src.rows, params.enTranspose = is_a;
    LoadData(dst, src.at, params);
  }

  // And bytes in squares of 32 x 32, each of which gives two fractals.
  static void TurnBytes(const LocalTensor<T>& dst, const Piece& src, bool is_a, int64_t down,
                        int64_t across) {
    const int64_t square = 2 * kFractal, pitch = src.pitch / 32;
    for (int64_t line = 0; line < (is_a ? across : down); ++line) {
      LoadDataWithTranspose(dst[line * (is_a ? down : across) * square],
                            src.at[line * (is_a ? pitch : 1) * square],
                            is_a ? LoadData2dTransposeParams(0, down, 1, 0, down - 1)
                                 : LoadData2dTransposeParams(0, across, pitch, 1, 0));
    }
  }

  void LoadBias(const Given& bias, const Tile& tile) const {
    LocalTensor<Bias> row = Local<Bias>(memory_.bias_l1);
    if (bias.data) {
      CopyIn(row, Global<Bias>(bias.data)[tile.column], 1, tile.n, tile.n, 1);
      Order<HardEvent::MTE2_MTE1>();
    } else {
      row = Local<Bias>(bias.local)[tile.column];
    }
    const int64_t unit = On910B() ? 64 : 32, bytes = Up(tile.n, 16) * sizeof(Bias);
    DataCopy(Local<Sum>(memory_.bias), row, DataCopyParams(1, Up(bytes, 64) / unit, 0, 0));
  }

  LocalTensor<uint64_t> StageScales(const Tile& tile) const {
    const Given& scales = plan_.scales;
    if (!scales.data) return Local<uint64_t>(scales.local)[tile.column];
    const auto words = Global<uint32_t>(scales.data)[2 * tile.column];
    Order<HardEvent::MTE1_MTE2>();
    if constexpr (checker::kOn)
      CopyIn(Local<uint32_t>(memory_.scales), words, 1, 2 * tile.n, 2 * tile.n, 1);
    Order<HardEvent::MTE2_FIX>();
    return Local<uint64_t>(memory_.scales);
  }

  // Each scaled mode is followed by its twin for a vector of scales.
  QuantMode_t Conversion() const {
    constexpr bool kHalf = Std::is_same_v<Dst, half>, kBrain = Std::is_same_v<Dst, bfloat16_t>;
    const bool by_column = plan_.scales.IsSet();
    if (!plan_.has_scale && !by_column) return kHalf ? F322F16 : kBrain ? F322BF16 : NoQuant;
    constexpr QuantMode_t kOfIntegers = kHalf ? DEQF16 : kBrain ? QS322BF16_PRE : REQ8;
    constexpr QuantMode_t kOfFloats = kHalf              ? QF322F16_PRE
                                      : kBrain           ? QF322BF16_PRE
                                      : sizeof(Dst) == 1 ? QF322B8_PRE
                                                         : QF322F32_PRE;
    return QuantMode_t((sizeof(T) == 1 ? kOfIntegers : kOfFloats) + by_column);
  }

  template <const FixpipeConfig& layout, typename Params>
  void Drain(const GlobalTensor<Dst>& dst, const LocalTensor<Sum>& sums,
             [[maybe_unused]] const LocalTensor<uint64_t>& scales, Params params, int64_t m,
             int64_t n, int64_t src_stride, int64_t dst_stride) const {
    params.mSize = m, params.nSize = n, params.srcStride = src_stride,
    params.dstStride = dst_stride;
    params.quantPre = Conversion(), params.deqScalar = plan_.scale;
    params.reluEn = plan_.config().enableRelu;
    if constexpr (checker::kOn) {
      if (plan_.scales.IsSet()) return Fixpipe<Dst, Sum, layout>(dst, sums, scales, params);
    }
    Fixpipe<Dst, Sum, layout>(dst, sums, params);
  }

  // To the kernel's own copy out.
  void Delegate(const GlobalTensor<Dst>& dst, const LocalTensor<Sum>& sums, const Target& target,
                const Tile& tile, int64_t stride, const LocalTensor<uint64_t>& scales) const {
    const int64_t gap = (target.pitch - tile.m) * target.width * sizeof(Dst) / 32;
    const DataCopyOutParams params{uint16_t(Parts(tile.n, 16)),
                                   uint16_t(2 * tile.m),
                                   uint16_t(2 * (stride - tile.m)),
                                   uint32_t(target.format == CubeFormat::NZ ? gap : target.pitch),
                                   uint16_t(tile.n),
                                   false,
                                   plan_.scale,
                                   plan_.scales.IsSet() ? scales.GetPhyAddr() : 0};
    plan_.kind->store(dst.GetPhyAddr(), sums.template ReinterpretCast<int8_t>(), &params,
                      plan_.tiling_pointer, plan_.data_pointer);
  }

  static void SetAtomic(uint8_t atomic) {
    if constexpr (checker::kOn || Std::is_same_v<Dst, float>) {
      if (atomic == 1) return SetAtomicAdd<Dst>();
    }
    if constexpr (checker::kOn) {
      if (atomic == 2) return SetAtomicMax<Dst>();
      if (atomic == 3) return SetAtomicMin<Dst>();
    }
    if (atomic) engine::budget->lacks("enAtomic, but to add floats");
  }

  const Plan& plan_;
  const Memory& memory_;
};

}  // namespace ascops::highlevel::product
