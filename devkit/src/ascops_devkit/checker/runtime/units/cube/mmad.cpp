// Mmad. It works on whole tiles of 16 x 16 sums, and on exactly k terms of each.
#include "numbers.h"
#include "units/cube/arithmetic.h"
#include "units/cube/cube.h"

namespace ascops::checker {
namespace {

constexpr int64_t kMostSize = 4095;
// The hardware orders a product of this many whole tiles before the next one.
constexpr int64_t kOrderedTiles = 10;

bool IsFloat8(Type type) { return type == Type::kE4M3 || type == Type::kE5M2; }

}  // namespace

void Cube::CheckTypes(const Tensor& c, const Tensor& a, const Tensor& b, const Tensor* bias) {
  const bool integers = a.type == Type::kInt8 || (a.type == Type::kInt4 && chip().older_cube);
  const bool plain =
      integers || a.type == Type::kHalf || a.type == Type::kBfloat16 || a.type == Type::kFloat;
  const bool small =
      (IsFloat8(a.type) && IsFloat8(b.type)) || (a.type == Type::kHi8 && b.type == a.type);
  if (((plain && a.type == b.type) || (small && chip().newer_cube)) &&
      c.type == (integers ? Type::kInt32 : Type::kFloat) && (!bias || bias->type == c.type)) {
    return;
  }
  Fail(
      {"unsupported",
       Text("Mmad on ", platform().name, " makes no ", TypeName(c.type), " from ", TypeName(a.type),
            " and ", TypeName(b.type), bias ? Text(", with a bias of ", TypeName(bias->type)) : ""),
       "give A and B one type; C and the bias are int32_t for int8_t, and otherwise float",
       {Here()}});
}

// Reads `rows` rows of k factors into panels, with the first undefined factor of each row.
void Cube::Unpack(const Place& from, const Tensor& tensor, Tiling tiling, int64_t rows, int64_t k,
                  int64_t panel, std::vector<double>& values, std::vector<Origin>& origins) {
  const int64_t c0 = RowOf(tensor);
  values.resize(Whole(rows, panel) * k);
  origins.assign(rows, 0);
  for (int64_t first = 0; first < rows; first += kSide) {
    const int64_t height = std::min(kSide, rows - first);
    for (int64_t step = 0; step < k; step += c0) {
      const Place fractal = from + (first / kSide * tiling.down + step / c0 * tiling.across);
      const int64_t count = std::min(c0, k - step);
      const bool defined = !FirstOrigin(fractal.origins, height * kBlock);
      for (int64_t row = first; row < first + height; ++row) {
        const Place line = fractal + (row - first) * kBlock;
        ReadFactors(tensor.type, line.data, count,
                    &values[(row & -panel) * k + step * panel + (row & (panel - 1))], panel);
        if (!defined && !origins[row])
          origins[row] = FirstOrigin(line.origins, PartsOf(count * kBlock, c0));
      }
    }
  }
  for (Origin& origin : origins) computed_.set(origin = memory_.Read(origin));
  if (tensor.type != Type::kFloat || !state().hf32) return;
  for (double& value : values) value = RoundToHf32(value, chip().hf32_bits, state().hf32_ties);
}

// Sums that are undefined because their factors were may never be stored. Those that no Mmad has
// started are a mistake of this call.
void Cube::CheckStarted(const Place& sums, const Product& product) {
  const int64_t strip_bytes = Whole(product.m, kSide) * kSumRow;
  for (int64_t column = 0; column < product.n; column += kSide) {
    const Place strip = sums + column / kSide * strip_bytes;
    if (!FirstOrigin(strip.origins, product.m * kSumRow)) continue;
    for (int64_t row = 0; row < product.m; ++row) {
      const Origin origin = strip.origins[row * kSumRow];
      if (!origin || computed_[origin]) continue;
      const int64_t bytes = PartsOf(product.n, kSide) * strip_bytes;
      Finding finding{"undefined-value",
                      "Mmad adds to sums in L0C that nothing has started",
                      "set cmatrixInitVal, or give a bias, in the first Mmad on them",
                      {Here("reads")},
                      memory_.BytesOf(strip + row * kSumRow, kSumRow)};
      memory_.AddReason(finding, origin);
      Report(std::move(finding));
      // One finding is enough.
      return void(std::memset(sums.origins, 0, bytes));
    }
  }
}

Place Cube::ReadBias(const Tensor* bias, int64_t n) {
  Footprint row(0, n * sizeof(float));
  const Place values =
      bias ? Source(*bias, row, kSumRow, kSumRow) : memory_.LocateAt(Space::kBias, 0, row.end());
  if (!bias) Touch(values, row, Use::kRead);
  for (int64_t j = 0; j < n; ++j) {
    Origin& origin = column_origins_[j];
    if (!origin) computed_.set(origin = memory_.Read(FirstOrigin(values.origins + 4 * j, 4)));
  }
  return values;
}

// Each sum rounds once, and is undefined if its start, its row of A or its column of B is.
void Cube::AddProducts(const Place& sums, Type type, Start start, const Place& bias, int64_t rows,
                       int64_t n) {
  const int64_t m = Whole(rows, kSide);
  const bool saturate = !(core().control & kIeeeFloats);
  const Origin unused =
      rows < m ? memory_.OriginOf("the rows of L0C that Mmad leaves alone when m is 1") : 0;
  for (int64_t j = 0; j < n; j += kSide) {
    const Place strip = sums + j / kSide * m * kSumRow;
    Origin of_columns[kSumRow];
    for (int64_t at = 0; at < kSumRow; ++at) of_columns[at] = column_origins_[j + at / 4];
    for (int64_t i = 0; i < rows; ++i) {
      const Place out = strip + i * kSumRow;
      const double* const terms = &products_[i * n + j];
      union {
        float floats[kSide];
        int32_t integers[kSide];
      } line{};
      Origin origins[kSumRow] = {};
      if (start == Start::kBias) std::memcpy(&line, bias.data + 4 * j, kSumRow);
      if (start == Start::kSums) {
        std::memcpy(&line, out.data, kSumRow);
        std::memcpy(origins, out.origins, kSumRow);
      }
      if (type == Type::kInt32) {
        for (int64_t x = 0; x < kSide; ++x) {
          line.integers[x] = std::clamp<double>(line.integers[x] + terms[x], INT32_MIN, INT32_MAX);
        }
      } else {
        for (int64_t x = 0; x < kSide; ++x) line.floats[x] += terms[x];
        for (int64_t x = 0; saturate && x < kSide; ++x) {
          line.floats[x] =
              engine::RoundToFloat<float>(line.floats[x], AscendC::RoundMode::CAST_RINT, true);
        }
      }
      const Origin of_row = row_origins_[i];
      for (int64_t at = 0; at < kSumRow; ++at) {
        origins[at] = std::max(origins[at], std::max(of_row, of_columns[at]));
      }
      std::memcpy(out.data, &line, kSumRow);
      std::memcpy(out.origins, origins, kSumRow);
    }
    std::memset(strip.origins + rows * kSumRow, unused, (m - rows) * kSumRow);
  }
}

void Cube::Multiply(const Tensor& c, const Tensor& a, const Tensor& b, const Tensor* bias,
                    const Product& product) {
  if (!BeginOnCube("Mmad", PIPE_M)) return;
  RequireIn(c, "result", {Space::kL0c});
  RequireIn(a, "left matrix", {Space::kL0a});
  RequireIn(b, "right matrix", {Space::kL0b});
  if (bias) RequireIn(*bias, "bias", {Space::kBias});
  CheckTypes(c, a, b, bias);
  Require("m", product.m, 0, kMostSize);
  Require("n", product.n, 0, kMostSize);
  Require("k", product.k, 0, kMostSize);
  if (product.disables_gemv) context_.Need(&Chip::newer_cube, "disableGemv");
  if (product.m == 0 || product.n == 0 || product.k == 0) return;

  const bool gemv = product.m == 1 && !product.disables_gemv;
  const int64_t m = Whole(product.m, kSide), n = Whole(product.n, kSide), k = product.k;
  const int64_t element = a.element_bytes, strips = PartsOf(k, RowOf(a));
  const int64_t row_fractals = product.aligns_k && element == 4 ? Whole(strips, 2) : strips;
  const Tiling left = gemv                   ? Tiling{0, kBlock}
                      : chip().l0a_by_strips ? Tiling{kFractal, m * kBlock}
                                             : Tiling{row_fractals * kFractal, kFractal};
  const int64_t rows = gemv ? 1 : m;
  Footprint results(0, m * n * sizeof(float));
  const Place sums = Find(c, 0, results.end(), kSide * kSumRow, Use::kWrite);
  AwaitUnitFlags(sums, results, product.unit_flag);

  const Footprint factors(0, gemv ? kBlock : kFractal,
                          {{m / kSide, left.down}, {strips, left.across}});
  Unpack(Source(a, factors, kFractal, kFractal), a, left, rows, k, kRowPanel, left_, row_origins_);
  Unpack(Source(b, {0, strips * n * kBlock}, kFractal, kFractal), b, {kFractal, n * kBlock}, n, k,
         kColumnPanel, right_, column_origins_);
  const Place start = product.start == Start::kBias ? ReadBias(bias, n) : Place{};
  Touch(sums, results, Use::kWrite);
  if (product.start == Start::kSums) CheckStarted(sums, product);
  const int64_t steps_a_cycle = element < 4    ? RowOf(a)
                                : state().hf32 ? 8
                                               : chip().float_steps_a_cycle;
  context_.Charge(m / kSide * (n / kSide) * PartsOf(k, steps_a_cycle));

  products_.resize(Whole(rows, kRowPanel) * n);
  MultiplyPanels(left_.data(), right_.data(), Whole(rows, kRowPanel), n, k, products_.data());
  AddProducts(sums, c.type, product.start, start, rows, n);
  FlipUnitFlags(sums, results, product.unit_flag);
  if (product.m / kSide * (product.n / kSide) >= kOrderedTiles) {
    order_.Await(PIPE_M, order_.Raise(PIPE_M));
  }
}

}  // namespace ascops::checker
