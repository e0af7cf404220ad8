// The cube: copies into L1, loads into L0A and L0B, Mmad, and copies out of L0C.
#pragma once

#include <bitset>

#include "units/copies.h"
#include "units/cube/footprint.h"

namespace ascops::checker {

// A fractal is 16 rows of one block each. In L0C a row has 16 sums, and so two blocks.
constexpr int64_t kSide = 16, kFractal = kSide * kBlock, kSumRow = 2 * kBlock;

constexpr int64_t PartsOf(int64_t size, int64_t part) { return (size + part - 1) / part; }
constexpr int64_t Whole(int64_t size, int64_t part) { return PartsOf(size, part) * part; }

// Such elements go two to a byte, and their tensors' element_bytes is 1.
constexpr bool IsPacked(Type type) { return type >= Type::kInt4 && type <= Type::kE1M2; }

// C0: how many elements fill a row of a fractal.
constexpr int64_t RowOf(const Tensor& tensor) {
  return IsPacked(tensor.type) ? 2 * kBlock : kBlock / tensor.element_bytes;
}

// Bytes with their origins, which lie in no memory of the chip.
class Staging {
 public:
  Place Take(int64_t bytes, Origin origin = 0) {
    data_.assign(bytes, 0);
    origins_.assign(bytes, origin);
    return {nullptr, nullptr, 0, data_.data(), origins_.data()};
  }

 private:
  std::vector<uint8_t> data_;
  std::vector<Origin> origins_;
};

// Unlike Memory::Move it names no reader: the padding that loads carry along is never used.
inline void Carry(const Place& to, const Place& from, int64_t bytes) {
  std::memcpy(to.data, from.data, bytes);
  if (from.origins) {
    std::memcpy(to.origins, from.origins, bytes);
  } else {
    std::memset(to.origins, 0, bytes);
  }
}

// Where the fractals of a matrix lie: the bytes from one to the next below it, and beside it.
struct Tiling {
  int64_t down, across;
};

class Cube final : public CubeModel, Unit {
 public:
  Cube(Shared shared, Copies& copies) : Unit(shared), copies_(copies) {}

  // copies.cpp
  void CopyToNz(const Tensor& dst, const Tensor& src, const NzCopy& copy) override;
  void CopyToNd(const Tensor& dst, const Tensor& src, const NdCopy& copy) override;
  void CopyBlocks(const Tensor& dst, const Tensor& src, Rows rows, int32_t sub_block) override;
  void Fill(const Tensor& dst, int64_t repeats, int64_t blocks, int64_t gap,
            uint64_t bits) override;

  // loads.cpp
  void LoadRun(const Tensor& dst, const Tensor& src, const FractalRun& run) override;
  void LoadBlock(const Tensor& dst, const Tensor& src, const FractalBlock& block) override;
  void LoadSquares(const Tensor& dst, const Tensor& src, const Squares& squares) override;

  // img2col.cpp
  void Unfold(const Tensor& dst, const Tensor& src, Unfolding unfolding) override;
  void SetFeatureMap(const FeatureMap& map, bool right) override;
  void SetPadding(uint64_t bits, int32_t bytes) override;
  void SetRepetition(const Repetition& repetition, bool with_stride) override;
  void SetBoundary(int64_t bytes) override;

  // mmad.cpp
  void Multiply(const Tensor& c, const Tensor& a, const Tensor& b, const Tensor* bias,
                const Product& product) override;
  void SetHf32(bool on) override { core().cube.hf32 = on; }
  void SetHf32Ties(AscendC::HF32TransMode mode) override { core().cube.hf32_ties = mode; }

  // fixpipe.cpp
  void Drain(const Tensor& dst, const Tensor& src, const Tensor* scales, Results results,
             const Outlet& outlet) override;
  void SetMatrices(int64_t count, int64_t src_stride, int64_t dst_stride) override;
  void SetScale(uint64_t scale) override { core().cube.scale = scale; }
  void SetScales(LocalView scales, bool clears_unit_flags) override;

  // unit_flags.cpp
  void CheckUnitFlagsDown();

 private:
  CubeState& state() const { return core().cube; }

  // operands.cpp. Global memory is Space::kNone.
  bool BeginOnCube(const char* name, pipe_t pipe) {
    return context_.BeginOn(Kind::kCube, name, pipe);
  }
  bool In(const Tensor& tensor, Space space) const {
    if (tensor.is_global || !tensor.local.buffer) return tensor.is_global && space == Space::kNone;
    return memory_.SpaceOf(tensor.local) == space;
  }
  void RequireIn(const Tensor& tensor, const char* role, std::initializer_list<Space> spaces);
  // Among `bytes`, 0 stands for 4 bits.
  void RequireWidth(const Tensor& tensor, const char* what, std::initializer_list<int> bytes);
  void RequireMultiple(const char* name, int64_t value, int64_t multiple, const char* when = "");
  void RequireStride(const char* name, int64_t stride, int64_t count, int64_t least, int64_t most);
  void PassOverrun(LocalView& tensor, int64_t bytes, Use use);
  // These locate and touch. The Place is that of the tensor's start.
  Place Source(const Tensor& tensor, Footprint footprint, int64_t alignment, int64_t slack = 0);
  Place Target(const Tensor& tensor, Footprint footprint, int64_t alignment, Use use = Use::kWrite,
               int32_t sub_block = 0);
  Place Find(const Tensor& tensor, int64_t begin, int64_t end, int64_t alignment, Use use,
             int32_t sub_block = 0);
  void Touch(const Place& start, Footprint& footprint, Use use, int64_t end = INT64_MAX);

  // copies.cpp
  void CheckRanges(const NzCopy& copy, bool to_l1, int64_t element_bytes);
  void CopyBias(const Tensor& dst, const Tensor& src, Rows rows);
  void CopyScales(const Tensor& dst, const Tensor& src, Rows rows);

  // loads.cpp
  bool BeginLoad(const char* name, const Tensor& dst, const Tensor& src);
  void ChargeLoad(const Tensor& dst, int64_t bytes);
  // A block of `down` by `across` fractals, which may become its transpose.
  void Lay(const Place& to, Tiling dst, const Place& from, Tiling src, int64_t down, int64_t across,
           int64_t element_bytes, bool transpose);

  // img2col.cpp
  void CheckRanges(const Unfolding& unfolding, const Tensor& dst);
  Place Gather(const Tensor& src, const Unfolding& unfolding, int64_t rows, int64_t columns);

  // mmad.cpp
  void CheckTypes(const Tensor& c, const Tensor& a, const Tensor& b, const Tensor* bias);
  void Unpack(const Place& from, const Tensor& tensor, Tiling tiling, int64_t rows, int64_t k,
              int64_t panel, std::vector<double>& values, std::vector<Origin>& origins);
  void CheckStarted(const Place& sums, const Product& product);
  Place ReadBias(const Tensor* bias, int64_t n);
  void AddProducts(const Place& sums, Type type, Start start, const Place& bias, int64_t rows,
                   int64_t n);

  // fixpipe.cpp
  void CheckForm(const Tensor& dst, const Tensor& src, const Results& results,
                 const Outlet& outlet);
  void CheckConversion(const Tensor& dst, const Tensor& src, QuantMode_t mode);
  void ReadRegisters(Results& results, const Outlet& outlet);
  void ReadScales(const Tensor* scales, const Results& results);
  void Deliver(const Tensor& dst, Type from, const Place& sums, const Results& results,
               CO2Layout layout, int32_t sub_block);

  // unit_flags.cpp: the call in progress waits for the flags of those bytes of L0C, and has then
  // finished with them.
  void AwaitUnitFlags(const Place& sums, Footprint& footprint, int64_t unit_flag);
  void FlipUnitFlags(const Place& sums, Footprint& footprint, int64_t unit_flag);

  Copies& copies_;
  Staging padded_[2];  // Sources that run past their tensors. A call has at most two at a time.
  int turn_ = 0;
  Staging block_;
  std::vector<double> left_, right_, products_;
  std::vector<Origin> row_origins_, column_origins_;
  std::vector<uint64_t> scales_;
  std::vector<Origin> scale_origins_;
  std::bitset<256> computed_;  // The origins that Mmad has given to sums.
};

}  // namespace ascops::checker
