#include <string_view>
#include <unordered_map>

#include "chips/types.h"

namespace ascops::checker {
namespace {

using Types = uint32_t;

constexpr Types Bit(Type type) { return 1u << int(type); }

constexpr Types kI8 = Bit(Type::kInt8), kU8 = Bit(Type::kUint8), kI16 = Bit(Type::kInt16),
                kU16 = Bit(Type::kUint16), kI32 = Bit(Type::kInt32), kU32 = Bit(Type::kUint32),
                kI64 = Bit(Type::kInt64), kU64 = Bit(Type::kUint64), kF16 = Bit(Type::kHalf),
                kBf16 = Bit(Type::kBfloat16), kF32 = Bit(Type::kFloat), kF64 = Bit(Type::kDouble);
constexpr Types kFloats = kF16 | kF32, kBasic = kFloats | kI16 | kI32, kUnsigned = kU16 | kU32;
constexpr Types k8Bit = kI8 | kU8, k64Bit = kI64 | kU64, kMiddle = kI16 | kI32 | kUnsigned,
                k16Or32Bit = kFloats | kBf16 | kMiddle;
constexpr Types kI4 = Bit(Type::kInt4), kF4 = Bit(Type::kE2M1) | Bit(Type::kE1M2),
                kF8 = Bit(Type::kE4M3) | Bit(Type::kE5M2), kHi8 = Bit(Type::kHi8),
                kSmallFloats = kF4 | kF8 | kHi8 | Bit(Type::kE8M0), kC32 = Bit(Type::kComplex32),
                kC64 = Bit(Type::kComplex64), kComplex = kC32 | kC64;

std::string Names(Types types) {
  std::string names;
  for (int type = 0; types >> type; ++type) {
    if (types >> type & 1) names += Text(names.empty() ? "" : ", ", TypeName(Type(type)));
  }
  return names;
}

struct Support {
  Types on_910b;
  Types added_by_950;
  Types count_form_only;  // On the 950, besides those.
  Op op = Op::kNone;
};

const auto& Calls() {
  static const auto* const calls = [] {
    auto* table = new std::unordered_map<std::string_view, Support>;
    using Named = std::initializer_list<std::pair<const char*, Op>>;
    const auto map = [&](Named calls, Support support) {
      for (const auto& [name, op] : calls) (table->emplace(name, support)).first->second.op = op;
    };
    const auto add = [&](std::initializer_list<const char*> names, Support support) {
      for (const char* name : names) table->emplace(name, support);
    };
    map({{"Add", Op::kAdd}, {"Sub", Op::kSub}},
        {kBasic, kBf16 | kUnsigned, k8Bit | k64Bit | kComplex});
    map({{"Max", Op::kMax}, {"Min", Op::kMin}}, {kBasic, kBf16 | kUnsigned, k8Bit | k64Bit});
    map({{"Mul", Op::kMul}}, {kBasic, kBf16 | kUnsigned, k64Bit | kComplex});
    map({{"Div", Op::kDiv}}, {kFloats, kMiddle, k64Bit | kComplex});
    map({{"Adds", Op::kAdd}}, {kBasic, kBf16, k8Bit | k64Bit | kComplex});
    map({{"Maxs", Op::kMax}, {"Mins", Op::kMin}}, {kBasic, kBf16, k8Bit | k64Bit});
    map({{"Muls", Op::kMul}}, {kBasic, kBf16, k64Bit | kComplex});
    map({{"Subs", Op::kSub}}, {0, kBasic | kBf16, k64Bit | kComplex});
    map({{"Divs", Op::kDiv}}, {0, kFloats, k64Bit | kComplex});
    map({{"Exp", Op::kExp},
         {"Ln", Op::kLn},
         {"Sqrt", Op::kSqrt},
         {"Rsqrt", Op::kRsqrt},
         {"LeakyRelu", Op::kLeakyRelu}},
        {kFloats, 0, 0});
    map({{"Reciprocal", Op::kReciprocal}}, {kFloats, 0, k64Bit});
    map({{"Prelu", Op::kLeakyRelu}, {"AbsSub", Op::kAbsSub}}, {0, 0, kFloats});
    map({{"Abs", Op::kAbs}}, {kFloats, kI16 | kI32, kI8 | kI64});
    map({{"Neg", Op::kNeg}}, {0, 0, kBasic | kI8 | kI64});
    map({{"Relu", Op::kRelu}}, {kFloats | kI32, 0, kI64});
    map({{"AddRelu", Op::kAddRelu}, {"SubRelu", Op::kSubRelu}}, {kFloats | kI16, 0, k64Bit});
    map({{"MulAddDst", Op::kMulAddDst},
         {"MulAddRelu", Op::kMulAddRelu},
         {"FusedMulAddRelu", Op::kMulAddRelu}},
        {kFloats, 0, k64Bit});
    map({{"Axpy", Op::kMulAddDst}, {"FusedMulAdd", Op::kFusedMulAdd}}, {kFloats, kBf16, k64Bit});
    map({{"And", Op::kAnd}, {"Or", Op::kOr}}, {kI16 | kU16, kI32 | kU32, k8Bit | k64Bit});
    map({{"Not", Op::kNot}}, {kI16 | kU16, kI32 | kU32 | kFloats, k8Bit | k64Bit});
    map({{"Ands", Op::kAnd}, {"Ors", Op::kOr}}, {0, kI16 | kU16, k64Bit});
    map({{"ShiftLeft", Op::kShiftLeft}, {"ShiftRight", Op::kShiftRight}},
        {kMiddle, 0, k8Bit | k64Bit});
    map({{"ShiftLeft by a tensor", Op::kShiftLeft}, {"ShiftRight by a tensor", Op::kShiftRight}},
        {0, 0, kMiddle | k8Bit | k64Bit});
    map({{"AddReluCast", Op::kAddRelu}, {"SubReluCast", Op::kSubRelu}}, {kFloats | kI16, kI64, 0});
    map({{"MulCast", Op::kMul}}, {kF16, 0, kI64});
    map({{"MulsCast", Op::kMul}}, {0, 0, kF32});
    map({{"ExpSub", Op::kExpSub}}, {0, 0, kFloats});
    map({{"Duplicate", Op::kMove}},
        {k16Or32Bit, 0, k8Bit | k64Bit | Bit(Type::kBool) | kSmallFloats | kComplex});
    map({{"Copy", Op::kMove}}, {k16Or32Bit, k8Bit | k64Bit | kSmallFloats, 0});
    map({{"PhiloxRandom", Op::kMove}}, {0, 0, kI32 | kU32 | kF32});
    map({{"CreateVecIndex", Op::kIndex}}, {kBasic, 0, kI8 | kI64});
    map({{"Truncate", Op::kCast}}, {0, 0, kFloats | kBf16});
    map({{"Cast", Op::kCast}},
        {k16Or32Bit | k8Bit | k64Bit, 0, kF64 | kComplex});  // See kConversions.
    add({"Compare", "Compares", "CompareScalar"},
        {kFloats | kI32, k16Or32Bit, k8Bit | k64Bit | kF64});
    add({"Select"}, {kFloats, k16Or32Bit, k8Bit | k64Bit | kComplex});
    add({"Brcb", "InitOutput"}, {k16Or32Bit, k8Bit | k64Bit, 0});
    add({"Fill", "InitGlobalMemory"}, {kFloats | kMiddle, kBf16 | k8Bit | k64Bit, 0});
    add({"Gather"}, {k16Or32Bit, k64Bit, k8Bit});
    add({"Compare into the register"}, {kFloats, 0, 0});
    add({"Scatter"}, {0, k16Or32Bit | k64Bit, k8Bit});
    add({"Gatherb"}, {kUnsigned, k16Or32Bit | k8Bit | k64Bit, 0});
    add({"GatherMask"}, {k16Or32Bit, k8Bit, 0});
    add({"Transpose"}, {kI16 | kU16 | kF16, 0, 0});
    add({"Transpose of images"}, {kFloats | kMiddle | k8Bit, kBf16 | kSmallFloats | kI4 | kC32, 0});
    add({"TransDataTo5HD"}, {kFloats | kMiddle | k8Bit, kBf16, 0});
    add({"Interleave", "DeInterleave"}, {0, k16Or32Bit | k8Bit | k64Bit, 0});
    add({"Sort32", "MrgSort"}, {kFloats, 0, 0});
    add({"AtomicAdd", "AtomicMax", "AtomicMin"}, {0, kI32 | kU32 | kF32 | k64Bit, 0});
    add({"AtomicCas", "AtomicExch"}, {0, kU32 | kU64, 0});
    add({"ReadGmByPassDCache", "WriteGmByPassDCache"}, {k8Bit | kMiddle | k64Bit, 0, 0});
    add({"IBSet", "IBWait", "InitDetermineComputeWorkspace", "WaitPreBlock", "NotifyNextBlock"},
        {Bit(Type::kInt32), 0, 0});
    add({"ReduceSum"}, {kFloats, 0, k64Bit});
    add({"ReduceMax", "ReduceMin"}, {kFloats, kMiddle, k64Bit});
    add({"ReduceRepeat", "RepeatReduceSum", "WholeReduceSum", "WholeReduceMax", "WholeReduceMin"},
        {kFloats, kMiddle, 0});
    add({"ReduceDataBlock", "BlockReduceSum", "BlockReduceMax", "BlockReduceMin", "ReducePairElem",
         "PairReduceSum"},
        {kFloats, 0, 0});
    add({"an atomic copy"}, {kBasic | kI8 | kBf16, 0, 0});
    return table;
  }();
  return *calls;
}

// Sets of RoundMode.
constexpr const char* kModes[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                  "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};
constexpr uint32_t kNone = 1, kRint = 1 << 1, kRounding = 0b111110, kRound = 1 << 4,
                   kTrunc = 1 << 5, kOdd = 1 << 6, kHybrid = 1 << 7;

struct Conversion {
  Types from, to;
  uint32_t on_910b, on_950;
};

constexpr Conversion kConversions[] = {
    {kF16 | kBf16 | kI16, kF32, kNone, kNone},
    {k8Bit, kF16, kNone, kNone},
    {kI32, kI16 | kI64, kNone, kNone},
    {kI64, kI32, kNone, kNone},
    {kF32, kF16, kRounding | kOdd | kNone, kRounding | kOdd | kNone},
    {kF32, kBf16 | kI16 | kI32 | kI64 | kF32, kRounding, kRounding},
    {kF16, kI16 | kI32, kRounding, kRounding},
    {kBf16, kI32, kRounding, kRounding},
    {kI64, kF32, kRounding, kRounding},
    {kF16, k8Bit, kRounding | kNone, kRounding},
    {kI16, kF16, kRounding | kNone, kRounding},
    {kI32, kF32, kRounding | kNone, kRounding},
    {kI32, kF16, ~0u, ~0u},
    {kF16, kBf16, 0, kRounding},
    {kBf16, kF16, 0, kRounding},
    {kI8, kI16 | kI32, 0, kNone},
    {kU8, kU16 | kU32, 0, kNone},
    {kI16, kU8 | kI32 | kU32, 0, kNone},
    {kU16, kU8 | kU32, 0, kNone},
    {kI32, kU8 | kU16, 0, kNone},
    {kU32, kU8 | kI16 | kU16, 0, kNone},
    {kI64, kF64, 0, kRounding},
    {kF64, kBf16 | kF32, 0, kRounding},
    {kF64, kI32 | kI64, 0, kTrunc},
    {kI4, kF16, kNone, kNone},
    {kF16, kI4, kRounding | kNone, kRounding},
    {kI4, kI16 | kBf16, 0, kNone},
    {kI16, kI4, 0, kNone},
    {kF4, kBf16, 0, kNone},
    {kBf16, kF4, 0, kRounding},
    {kF8, kF32, 0, kNone},
    {kF32, kF8, 0, kRint},
    {kHi8, kFloats, 0, kNone},
    {kFloats, kHi8, 0, kRound | kHybrid},
    {kC32, kC64, 0, kNone},
    {kC64, kC32, 0, kRounding | kOdd | kNone},
    {kC64, kC64, 0, kRounding},
};

}  // namespace

Op OpOf(const char* call) { return Calls().at(call).op; }

void CheckType(Context& context, const char* call, Type type, bool repeat_form) {
  const Support& support = Calls().at(call);
  const bool has_950s = context.chip.types & SetOf(TypeColumn::k950);
  if (support.on_910b == 0 && !has_950s) context.Lack(call, ChipOf(3510));
  Types types = support.on_910b;
  if (has_950s) {
    types |= support.added_by_950 | (repeat_form ? 0 : support.count_form_only);
  }
  if (types & Bit(type)) return;
  context.Fail({"unsupported",
                Text(call, repeat_form ? " in its repeat form" : "", " does not take ",
                     TypeName(type), " on ", context.platform.name),
                types ? Text("cast to one of: ", Names(types)) : "use the count form",
                {context.Here()}});
}

void CheckCast(Context& context, Type to, Type from, int32_t round_mode) {
  context.Require("the RoundMode", round_mode, 0, std::size(kModes) - 1);
  uint32_t modes = 0;
  for (const Conversion& each : kConversions) {
    if (!(each.from & Bit(from)) || !(each.to & Bit(to))) continue;
    if (context.chip.types & SetOf(TypeColumn::k910b)) modes |= each.on_910b;
    if (context.chip.types & SetOf(TypeColumn::k950)) modes |= each.on_950;
  }
  if (modes >> round_mode & 1) return;
  const std::string cast = Text("Cast from ", TypeName(from), " to ", TypeName(to));
  if (modes == 0) {
    context.Fail({"unsupported",
                  Text(context.platform.name, " has no ", cast),
                  "go through float or half",
                  {context.Here()}});
  }
  context.Report({"unsupported",
                  Text(cast, " does not take ", kModes[round_mode], " on ", context.platform.name),
                  Text("use RoundMode::", kModes[__builtin_ctz(modes)]),
                  {context.Here()}});
}

}  // namespace ascops::checker
