// Instructions that make, move or combine lanes.
#include <cmath>

#include "unit.h"

namespace ascops::checker::registers {

void Unit::Reduce() {
  const Lanes a = Read(now_->a), mask = ReadMask();
  const auto kind = AscendC::ReduceType(now_->mode);
  const bool sum = kind == AscendC::ReduceType::SUM, greatest = kind == AscendC::ReduceType::MAX;
  const bool whole = now_->opcode == Opcode::kReduce, floats = IsFloat(a.type);
  const int group = whole ? a.count : (now_->opcode == Opcode::kReducePairs ? 2 : kBlock / a.width);
  Lanes result(now_->dst);
  const bool widens = sum && !floats && a.width == 2;
  if (widens ? result.width != 4 || IsFloat(result.type) : result.type != a.type) {
    Fail({"unsupported",
          Text(now_->call, " does not make ", TypeName(result.type), " of ", TypeName(a.type)),
          widens ? "sum 16-bit integers into 32-bit ones" : "give both registers one type",
          {Here()}});
  }

  Lanes terms(now_->a);  // The active lanes; the others are 0.
  for (int first = 0; first < a.count; first += group) {
    TracedByte trace{};
    int best = -1;
    uint64_t bits = 0;
    for (int lane = first; lane < first + group; ++lane) {
      const TracedByte gate = mask.Gate(lane, a.count);
      trace = Join(trace, gate);
      if (!gate.value) continue;
      trace = Join(trace, Trace(a, lane));
      terms.Copy(lane, a, lane);
      bits += a.Integer(lane);
      if (best < 0 || (floats ? Beats(a.Number(lane), a.Number(best), greatest)
                              : (greatest ? a.Integer(lane) > a.Integer(best)
                                          : a.Integer(lane) < a.Integer(best)))) {
        best = lane;
      }
    }
    if (sum && floats) {
      for (int step = 1; step < group; step *= 2) {
        for (int lane = first; lane < first + group; lane += 2 * step) {
          terms.Set(lane, Round(a.type, terms.Number(lane) + terms.Number(lane + step)), {});
        }
      }
      bits = terms.Bits(first);
    } else if (!sum && floats) {
      bits = Round(a.type, best >= 0 ? a.Number(best) : (greatest ? -INFINITY : INFINITY));
    } else if (!sum) {
      const uint64_t least = uint64_t{IsSigned(a.type)} << (8 * a.width - 1);
      bits = best >= 0 ? a.Bits(best) : (greatest ? least : ~least);
    }
    result.Set(first / group, bits, trace);
    if (whole && !sum) result.Set(1, std::max(best, 0), trace);
  }
  Write(now_->dst, result);
}

void Unit::Histogram() {
  const Lanes a = Read(now_->a), mask = ReadMask();
  Lanes result = Read(now_->dst);
  int counts[256] = {};
  TracedByte trace{};
  for (int lane = 0; lane < a.count; ++lane) {
    trace = Join(trace, mask.bytes[lane]);
    if (mask.bytes[lane].value) trace = Join(trace, a.bytes[lane]), ++counts[a.Bits(lane)];
  }
  const bool cumulative = now_->mode == int(AscendC::Reg::HistogramsType::ACCUMULATE);
  for (int value = 1; cumulative && value < 256; ++value) counts[value] += counts[value - 1];
  for (int bin = 0; bin < result.count; ++bin) {
    result.Set(bin, result.Bits(bin) + counts[now_->amount * result.count + bin],
               Join(trace, Trace(result, bin)));
  }
  Write(now_->dst, result);
}

void Unit::Rearrange() {
  const Lanes a = Read(now_->a), b = Read(now_->b);
  Lanes result(now_->dst), second(now_->second_dst);
  const int count = result.count;
  const auto either = [&](int i) -> Lanes& { return i < count ? result : second; };
  switch (now_->opcode) {
    case Opcode::kInterleave:
      for (int i = 0; i < 2 * count; ++i) either(i).Copy(i % count, i % 2 ? b : a, i / 2);
      break;
    case Opcode::kDeInterleave:
      for (int i = 0; i < 2 * count; ++i) {
        either(i % 2 * count).Copy(i / 2, i < count ? a : b, i % count);
      }
      break;
    case Opcode::kPack:
      for (int i = 0; i < a.count; ++i) result.Copy(now_->mode * a.count + i, a, i);
      break;
    case Opcode::kUnPack:
      for (int i = 0; i < count; ++i) {
        const int from = now_->mode * count + i;
        result.Set(i, a.Integer(from), IsSigned(a.type) ? Trace(a, from) : TracedByte{});
        result.Copy(i, a, from);
      }
      break;
    default:
      for (int i = 0; i < count; ++i) {
        result.Copy(i, a, b.Bits(i) % count);
        ApplyMask(result, i, Trace(b, i), nullptr);
      }
  }
  Write(now_->dst, result);
  if (second.width) Write(now_->second_dst, second);
}

// In both directions, a lane's place depends on every bit of the mask before it.
void Unit::Squeeze() {
  const Lanes a = Read(now_->a), mask = ReadMask();
  const bool squeezes = now_->opcode == Opcode::kSqueeze;
  Lanes result(now_->dst);
  TracedByte trace{};
  int active = 0;
  for (int lane = 0; lane < result.count; ++lane) {
    const TracedByte gate = mask.Gate(lane, result.count);
    if (!squeezes) result.Set(lane, active, trace);
    trace = Join(trace, gate);
    if (squeezes && gate.value) {
      result.Copy(active, a, lane);
      ApplyMask(result, active, trace, nullptr);
    }
    active += gate.value;
  }
  for (int lane = active; squeezes && lane < result.count; ++lane) result.Set(lane, 0, trace);
  if (now_->mode == int(AscendC::Reg::GatherMaskMode::STORE_REG)) {
    RequireDefined(trace, "bit of a mask");
    Need(trace);
    ReadNeeded();
    squeezed_bytes_ = active * result.width;
  }
  Write(now_->dst, result);
}

void Unit::Generate() {
  const Lanes a = Read(now_->a);
  Lanes result(now_->dst);
  for (int lane = 0; lane < result.count; ++lane) {
    if (now_->opcode == Opcode::kArange) {
      const int step = now_->mode ? result.count - 1 - lane : lane;
      result.Set(lane, IsFloat(a.type) ? Round(a.type, a.Number(0) + step) : a.Bits(0) + step, {});
    } else if (now_->opcode == Opcode::kMakeMask) {
      result.Set(lane, lane < now_->amount && lane % now_->mode == 0, {});
    } else {
      const int bit = now_->mode * result.count + lane;
      TracedByte byte = a.bytes[bit / 8];
      byte.value = byte.value >> bit % 8 & 1;
      std::fill_n(result.at(lane), result.width, byte);
    }
  }
  Write(now_->dst, result);
}

}  // namespace ascops::checker::registers
