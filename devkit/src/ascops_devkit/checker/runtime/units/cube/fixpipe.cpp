// Copies out of L0C.
#include "units/cube/arithmetic.h"
#include "units/cube/cube.h"

namespace ascops::checker {
namespace {

struct QuantRule {
  const char* name;
  Type from, to;  // kInt8 stands for either sign.
  bool newer;     // Only some chips have it.
};

// In the order of QuantMode_t. From DEQF16 on, each row stands for two: the mode, and its V form.
constexpr QuantRule kQuantRules[] = {
    {"NoQuant", Type::kOther, Type::kOther, false},
    {"F322F16", Type::kFloat, Type::kHalf, false},
    {"F322BF16", Type::kFloat, Type::kBfloat16, false},
    {"DEQF16", Type::kInt32, Type::kHalf, false},
    {"QF322B8_PRE", Type::kFloat, Type::kInt8, false},
    {"REQ8", Type::kInt32, Type::kInt8, false},
    {"QS322BF16_PRE", Type::kInt32, Type::kBfloat16, true},
    {"QF322F16_PRE", Type::kFloat, Type::kHalf, true},
    {"QF322BF16_PRE", Type::kFloat, Type::kBfloat16, true},
    {"QF322F32_PRE", Type::kFloat, Type::kFloat, true},
    {"QF322FP8_PRE", Type::kFloat, Type::kE4M3, true},
    {"QF322HIF8_PRE", Type::kFloat, Type::kHi8, true},
};

bool IsScaled(QuantMode_t mode) { return mode >= DEQF16; }
bool ByColumns(QuantMode_t mode) { return IsScaled(mode) && (mode - DEQF16) % 2 == 1; }

// The sums that a copy reads, with `rows` rows of each strip.
Footprint SumsOf(const Results& results, int64_t rows) {
  const Footprint::Step matrices{results.matrices, results.src_matrix_stride * kSumRow};
  return {0,
          kSumRow,
          {{rows, results.src_row_stride * kSumRow},
           {PartsOf(results.columns, kSide), results.src_stride * kSumRow},
           matrices}};
}

}  // namespace

void Cube::SetMatrices(int64_t count, int64_t src_stride, int64_t dst_stride) {
  if (!BeginOnCube("SetFixpipeNz2ndFlag", PIPE_S)) return;
  Require("ndNum", count, 1, UINT16_MAX);
  const bool newer = chip().newer_cube;
  RequireStride("srcNdStride", src_stride, count, 0, newer ? UINT16_MAX : 512);
  RequireStride("dstNdStride", dst_stride, count, 1, newer ? UINT32_MAX : UINT16_MAX);
  state().matrices = {count, newer ? src_stride : src_stride * kSide, dst_stride};
}

void Cube::SetScales(LocalView scales, bool clears_unit_flags) {
  if (!BeginOnCube("SetFixPipeConfig", PIPE_S)) return;
  state().scales = scales;
  if (!clears_unit_flags) return;
  const UnitFlag cleared{false, Here().site, order_.Raise(PIPE_FIX)};
  std::fill(state().unit_flags.begin(), state().unit_flags.end(), cleared);
}

void Cube::CheckConversion(const Tensor& dst, const Tensor& src, QuantMode_t mode) {
  const size_t row = IsScaled(mode) ? DEQF16 + (mode - DEQF16) / 2 : mode;
  if (row >= std::size(kQuantRules)) {
    Fail({"unsupported", "ascops lacks Fixpipe's hybrid rounding", "use QF322HIF8_PRE", {Here()}});
  }
  const Type to = dst.type == Type::kUint8 ? Type::kInt8 : dst.type;
  const auto fits = [&](const QuantRule& each) {
    if (each.from != Type::kOther) return each.from == src.type && each.to == to;
    return to == src.type && (to == Type::kFloat || to == Type::kInt32);
  };
  if (kQuantRules[row].newer) context_.Need(&Chip::newer_cube, kQuantRules[row].name);
  if (fits(kQuantRules[row])) return;
  const QuantRule* const right = std::find_if(std::begin(kQuantRules), std::end(kQuantRules), fits);
  const bool exists = right != std::end(kQuantRules) && (!right->newer || chip().newer_cube);
  Fail({exists ? "parameter" : "unsupported",
        Text("quantPre is ", ByColumns(mode) ? "V" : "", kQuantRules[row].name, ", which makes no ",
             TypeName(dst.type), " from ", TypeName(src.type)),
        exists
            ? Text("set it to QuantMode_t::", right->name, ": it is never inferred from the types")
            : Text(platform().name, " has no mode that does: convert on a vector core"),
        {Here()}});
}

void Cube::CheckForm(const Tensor& dst, const Tensor& src, const Results& results,
                     const Outlet& outlet) {
  const auto forbid = [&](bool broken, const char* rule) {
    if (broken) Fail({"parameter", rule, "docs/cube.md lists what Fixpipe can combine", {Here()}});
  };
  RequireIn(src, "source", {Space::kL0c});
  if (outlet.to_ub) RequireIn(dst, "destination, with isToUB,", {Space::kUb});
  if (!outlet.to_ub && outlet.form != Outlet::kDataCopy) {
    RequireIn(dst, "destination, without isToUB,", {Space::kNone, Space::kL1});
  }
  RequireIn(dst, "destination", {Space::kNone, Space::kL1, Space::kUb});
  if (In(dst, Space::kUb)) context_.Need(&Chip::newer_cube, "copy from L0C to UB");
  if (outlet.form == Outlet::kArch3510) context_.Need(&Chip::newer_cube, "FixpipeParamsArch3510");
  if (In(dst, Space::kL1) && !chip().newer_cube) RequireWidth(dst, "a copy from L0C to L1", {1, 2});
  CheckConversion(dst, src, results.conversion);

  const bool nz = outlet.layout == CO2Layout::NZ, older = outlet.form != Outlet::kArch3510;
  Require("nSize", results.columns, 0, 4095);
  Require("mSize", results.rows, 0, older && !nz ? 8192 : UINT16_MAX);
  if (outlet.form == Outlet::kV220) {
    RequireStride("srcNdStride", results.src_matrix_stride / kSide, results.matrices, 0, 512);
  }
  forbid(results.split && !(nz && dst.is_global && dst.type == Type::kFloat && !results.unit_flag),
         "isChannelSplit needs float results in global memory, CFG_NZ and no unitFlag");
  forbid(results.src_row_stride == 0,
         "NZ2DN needs params.srcNzC0Stride, which is normally 1: it is 0");
  forbid(results.src_row_stride != 1 && results.unit_flag, "a unitFlag needs a srcNzC0Stride of 1");
  if (!In(dst, Space::kUb)) return;
  if (outlet.layout == CO2Layout::ROW_MAJOR && results.rows > 1) {
    RequireMultiple("dstStride", results.dst_stride, kBlock / dst.element_bytes, " in UB");
  }
  Require("dualDstCtl", outlet.halves, 0, 2);
  if (outlet.halves == 1) RequireMultiple("mSize", results.rows, 2, " to be halved");
  if (outlet.halves == 2) RequireMultiple("nSize", results.columns, 2 * kSide, " to be halved");
  forbid(outlet.halves && (results.conversion != NoQuant || results.relu ||
                           outlet.layout == CO2Layout::COLUMN_MAJOR),
         "dualDstCtl allows no conversion, ReLU or NZ2DN");
}

// DataCopyCO12DstParams leaves some of its fields to them.
void Cube::ReadRegisters(Results& results, const Outlet& outlet) {
  const auto require_set = [&](bool set, const char* setter) {
    if (set) return;
    Fail({"parameter",
          Text("this form of DataCopy reads what ", setter, " sets, which was not called"),
          "call it first, or use Fixpipe",
          {Here()}});
  };
  if (outlet.layout == CO2Layout::ROW_MAJOR) {
    require_set(state().matrices.has_value(), "SetFixpipeNz2ndFlag");
    results.matrices = state().matrices->count;
    results.src_matrix_stride = state().matrices->src_stride;
    results.dst_matrix_stride = state().matrices->dst_stride;
  }
  if (IsScaled(results.conversion) && !ByColumns(results.conversion)) {
    require_set(state().scale.has_value(), "SetFixpipePreQuantFlag");
    results.scale = *state().scale;
  }
}

void Cube::ReadScales(const Tensor* given, const Results& results) {
  const int64_t columns = Whole(results.columns, kSide);
  scales_.assign(columns, results.scale);
  scale_origins_.assign(columns, 0);
  if (!ByColumns(results.conversion)) return;
  if (!given && !state().scales) {
    Fail({"parameter",
          "quantPre gives each column its own scale, and the call is given none",
          "pass Fixpipe a tensor of them, call SetFixPipeConfig first, or use the mode without the "
          "V",
          {Here()}});
  }
  const Tensor tensor = given ? *given : Tensor{Type::kUint64, 8, false, *state().scales, {}};
  RequireIn(tensor, "scales", {given ? Space::kL1 : Space::kFixpipe});
  const Place from = Source(tensor, {0, 8 * columns}, kBlock, 8 * kSide);
  std::memcpy(scales_.data(), from.data, 8 * columns);
  for (int64_t j = 0; j < columns; ++j) scale_origins_[j] = FirstOrigin(from.origins + 8 * j, 8);
}

void Cube::Deliver(const Tensor& dst, Type from, const Place& sums, const Results& results,
                   CO2Layout layout, int32_t sub_block) {
  const int64_t element = dst.element_bytes, rows = results.rows,
                pitch = results.dst_stride * element;
  const bool nz = layout == CO2Layout::NZ, by_rows = layout == CO2Layout::ROW_MAJOR;
  // Every layout is bands of some columns, each with all the rows. An odd strip of bytes stays 16
  // wide.
  const int64_t columns = nz ? Whole(results.columns, results.split ? 8 : kSide) : results.columns;
  const int64_t width = by_rows ? columns : !nz ? 1 : results.split ? 8 : element == 1 ? 32 : kSide;
  const Rows bands =
      by_rows ? Rows{rows, columns * element, pitch, columns * element}
              : Rows{columns / width, rows * width * element, pitch, rows * width * element};
  const int64_t last_bytes = rows * (columns % width) * element;
  const Footprint::Step matrices{results.matrices, results.dst_matrix_stride * element};
  Footprint written;
  if (bands.count) written.Add(0, bands.bytes, {{bands.count, pitch}, matrices});
  if (last_bytes) written.Add(bands.count * pitch, last_bytes, {matrices});
  const Use use = dst.is_global ? copies_.UseOfOutput(dst.type) : Use::kWrite;
  const bool anywhere = dst.is_global && (by_rows || (!nz && chip().columns_anywhere));
  const Place to = Target(dst, std::move(written), anywhere ? 1 : kBlock, use, sub_block);

  const SumConversion conversion{
      dst.type,           from,          IsScaled(results.conversion), results.relu,
      !chip().newer_cube, core().control};
  const bool scales_defined = !FirstOrigin(scale_origins_.data(), scale_origins_.size());
  // The columns that are converted at a time, and the bytes between their results.
  const int64_t group = results.split ? 8 : kSide, step = width == 1 ? rows * element : element;
  for (int64_t matrix = 0; matrix < results.matrices; ++matrix) {
    const Place staged = block_.Take(rows * columns * element);
    for (int64_t j = 0; j < columns; j += group) {
      const int64_t count = std::min(group, columns - j), band = j / width * width;
      const int64_t row_bytes = std::min(width, columns - band) * element;
      for (int64_t i = 0; i < rows; ++i) {
        const Place in = sums + ((matrix * results.src_matrix_stride +
                                  j / kSide * results.src_stride + i * results.src_row_stride) *
                                     kSumRow +
                                 j % kSide * 4);
        const Place out = staged + ((band * rows + j - band) * element + i * row_bytes);
        ConvertSums(conversion, in.data, &scales_[j], count, out.data, step);
        if (scales_defined && !FirstOrigin(in.origins, 4 * count)) continue;
        for (int64_t x = 0; x < count; ++x) {
          std::memset(out.origins + x * step, std::max(in.origins[4 * x], scale_origins_[j + x]),
                      element);
        }
      }
    }
    const Place out = to + matrix * matrices.pitch;
    const auto move = [&](const Place& there, const Place& here, Rows what) {
      dst.is_global ? copies_.Deliver(there, here, what) : memory_.Move(there, here, what);
    };
    move(out, staged, bands);
    if (last_bytes)
      move(out + bands.count * pitch, staged + bands.count * bands.bytes, {1, last_bytes, 0, 0});
  }
}

void Cube::Drain(const Tensor& dst, const Tensor& src, const Tensor* scales, Results results,
                 const Outlet& outlet) {
  const bool lower = outlet.form == Outlet::kDataCopy;
  if (!BeginOnCube(lower ? "DataCopy" : "Fixpipe", PIPE_FIX)) return;
  CheckForm(dst, src, results, outlet);
  if (lower) ReadRegisters(results, outlet);
  if (results.rows == 0 || results.columns == 0 || results.matrices == 0) return;
  Require("dstStride", results.dst_stride, 1, INT64_MAX);
  // It begins with a barrier of its own.
  if (!lower && dst.is_global) order_.Await(PIPE_FIX, order_.Raise(PIPE_FIX));

  // Its flags are those of whole fractals, whose further rows it reads and drops.
  Footprint read = SumsOf(results, results.rows),
            flagged = SumsOf(results, Whole(results.rows, kSide));
  const Place sums = Find(src, 0, read.end(), kSumRow, Use::kRead);
  AwaitUnitFlags(sums, flagged, results.unit_flag);
  Touch(sums, read, Use::kRead);
  ReadScales(scales, results);
  context_.Charge(results.matrices * results.rows * PartsOf(results.columns, kSide) / 2);

  const int32_t halves = In(dst, Space::kUb) ? outlet.halves : 0;
  if (halves == 1) results.rows /= 2;
  if (halves == 2) results.columns /= 2;
  Deliver(dst, src.type, sums, results, outlet.layout, halves ? 0 : outlet.sub_block);
  if (halves) {
    const int64_t lines = halves == 1 ? results.rows : results.columns / kSide * results.src_stride;
    Deliver(dst, src.type, sums + lines * kSumRow, results, outlet.layout, 1);
  }
  FlipUnitFlags(sums, flagged, results.unit_flag);
}

}  // namespace ascops::checker
