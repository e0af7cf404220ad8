// Chooses a valid tiling. The vendor's method is not documented, so its numbers may differ.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "ascops_host/matmul/request.h"
#include "highlevel/tilings.h"

namespace ascops::host::product {

using Tiling = AscendC::tiling::TCubeTiling;

inline int64_t Parts(int64_t size, int64_t part) { return (size + part - 1) / part; }
inline int64_t Up(int64_t size, int64_t unit) { return Parts(size, unit) * unit; }

// The sizes that a core's share of an axis may have, largest first.
inline std::vector<int64_t> Shares(const Extent& axis, int64_t unit, int64_t cores) {
  const int64_t size = axis.Size();
  if (axis.single > 0) return {std::min(axis.single, size)};
  if (axis.base > 0) unit = axis.base;
  if (axis.multiple > 0) unit = std::lcm(axis.multiple, unit);
  std::vector<int64_t> shares;
  for (int64_t parts = 1; parts <= cores; ++parts) {
    const int64_t share = std::min(size, Up(std::max(Parts(size, parts), axis.least), unit));
    if (axis.most > 0 && share > axis.most) continue;
    if (shares.empty() || shares.back() != share) shares.push_back(share);
  }
  return shares;
}

// The least work for the busiest core, then the least to read, then whole rows. Many kernels have
// no code for a tail, so a share that leaves one must be twice as good.
inline const char* Divide(const Request& request, Tiling& tiling) {
  const int64_t m = request.m.Size(), n = request.n.Size(), k = request.k.Size();
  const auto unit = [](const Matrix& x) { return x.format == CubeFormat::NZ ? x.Unit() : 16; };
  const int64_t cores = request.cores, k_cores = request.splits_k ? cores : 1;
  // A matrix at TSCM lies there whole.
  const auto parts = [&](const Matrix& x) { return x.position == TPosition::TSCM ? 1 : cores; };
  const std::vector<int64_t> ms = Shares(request.m, unit(request.a), parts(request.a)),
                             ns = Shares(request.n, std::max(unit(request.b), unit(request.c)),
                                         parts(request.b)),
                             ks = Shares(request.k, request.a.Unit(), k_cores);
  // A kernel that fixes its shares may give each core several.
  const bool fixed = request.m.single > 0 && request.n.single > 0;
  std::pair<double, double> best{0, 0};
  for (const int64_t rows : ms) {
    for (const int64_t columns : ns) {
      for (const int64_t depth : ks) {
        const int64_t used =
            Parts(m, rows) * Parts(n, columns) * (k_cores > 1 ? Parts(k, depth) : 1);
        if (used > cores && !(fixed && depth == ks[0])) continue;
        const double tails = (m % rows ? 2 : 1) * (n % columns ? 2 : 1) * (k % depth ? 2 : 1);
        const std::pair cost{tails * rows * columns * depth, double(rows + columns) * depth};
        if (best.first && cost > best) continue;
        best = cost;
        tiling.usedCoreNum = std::min(used, cores);
        tiling.singleCoreM = rows, tiling.singleCoreN = columns, tiling.singleCoreK = depth;
      }
    }
  }
  return best.first ? nullptr : "no share within the given limits lets the cores cover the product";
}

// At most `most`. It divides the share, if that costs under half of its size.
inline int64_t Base(int64_t share, int64_t most, int64_t unit) {
  most = std::max(unit, most / unit * unit);
  if (share <= most) return Up(share, unit);
  for (int64_t base = most; 2 * base >= most && base > 0; base -= unit) {
    if (share % base == 0) return base;
  }
  return most;
}

inline int64_t L1Bytes(const Request& request, const Tiling& t) {
  return request.a.Bytes(int64_t{t.baseM} * t.baseK * t.depthA1) +
         request.b.Bytes(int64_t{t.baseN} * t.baseK * t.depthB1) +
         request.bias.Bytes(t.baseN) * request.has_bias + 8 * t.baseN * request.has_scales;
}

// Null if the base tile fits every memory once.
inline const char* Overflow(const Request& request, const Tiling& t) {
  const Room& room = request.room;
  const int64_t area = int64_t{t.baseM} * t.baseN;
  if (4 * area > room.l0c) return "baseM x baseN does not fit L0C";
  if (request.c.position == TPosition::VECIN && request.c.Bytes(area) > room.ub) {
    return "baseM x baseN does not fit UB";
  }
  if (request.has_bias && 4 * t.baseN > room.bias) return "baseN does not fit the bias table";
  if (request.a.Bytes(int64_t{t.baseM} * t.baseK) > room.l0a)
    return "baseM x baseK does not fit L0A";
  if (request.b.Bytes(int64_t{t.baseN} * t.baseK) > room.l0b)
    return "baseK x baseN does not fit L0B";
  return L1Bytes(request, t) > room.l1 ? "the base tiles do not fit L1" : nullptr;
}

// From the advised 128 x 256, down to what fits.
inline const char* ChooseBase(const Request& request, Tiling& t) {
  const Matrix &a = request.a, &b = request.b;
  const int64_t m_unit = a.transposed ? a.Unit() : 16;
  const int64_t n_unit = std::max(b.transposed ? 16 : b.Unit(), request.c.Unit());
  const int64_t fixed_m = request.m.base, fixed_n = request.n.base;
  if (fixed_m > Up(t.singleCoreM, 16) || fixed_n > Up(t.singleCoreN, b.Unit())) {
    return "SetFixSplit's tile is larger than a core's share";
  }
  t.depthA1 = t.depthB1 = 1, t.baseK = a.Unit();
  for (int64_t most_m = 128, most_n = 256;;) {
    t.baseM = fixed_m > 0 ? fixed_m : Base(t.singleCoreM, most_m, m_unit);
    t.baseN = fixed_n > 0 ? fixed_n : Base(t.singleCoreN, most_n, n_unit);
    const char* const overflow = Overflow(request, t);
    if (!overflow) break;
    if (most_m <= 16 && most_n <= 16) return overflow;
    (most_n >= most_m ? most_n : most_m) /= 2;
  }
  // As deep as two buffers of each operand allow.
  const Room& room = request.room;
  const int64_t a_row = a.Bytes(2 * t.baseM), b_row = b.Bytes(2 * t.baseN);
  const int64_t spare = room.l1 - L1Bytes(request, t);
  const int64_t most_k = std::min({room.l0a / a_row, room.l0b / b_row, spare / (a_row + b_row)});
  t.baseK = Base(t.singleCoreK, most_k, a.Unit());
  t.dbL0A = a_row * t.baseK <= room.l0a ? 2 : 1;
  t.dbL0B = b_row * t.baseK <= room.l0b ? 2 : 1;
  t.dbL0C = 8 * t.baseM * t.baseN <= room.l0c ? 2 : 1;
  return nullptr;
}

// Two loads of each operand in L1, each of up to four steps along k.
inline void ChooseDepths(const Request& request, Tiling& t) {
  t.stepM = t.stepN = 1;
  for (int64_t steps = std::min<int64_t>(4, Parts(t.singleCoreK, t.baseK)); steps > 0; --steps) {
    t.stepKa = t.stepKb = steps, t.depthA1 = t.depthB1 = 2 * steps;
    if (L1Bytes(request, t) <= request.room.l1) return;
  }
  t.depthA1 = t.depthB1 = 1;
}

// Null, or why there is no tiling.
inline const char* Choose(const Request& request, Tiling& t) {
  const Extent &m = request.m, &n = request.n, &k = request.k;
  if (m.Size() < 1 || n.Size() < 1 || k.Size() < 1) return "it needs SetOrgShape or SetShape";
  if (request.a.Bits() != request.b.Bits()) return "A and B must have types of one size";
  t.M = m.whole > 0 ? m.whole : m.shape, t.N = n.whole > 0 ? n.whole : n.shape;
  t.Ka = k.whole > 0 ? k.whole : k.shape, t.Kb = request.kb > 0 ? request.kb : t.Ka;
  t.isBias = request.has_bias;
  t.iterateOrder = request.traverse == MatrixTraverse::FIRSTN;
  if (const char* why = Divide(request, t)) return why;
  if (const char* why = ChooseBase(request, t)) return why;
  ChooseDepths(request, t);
  const int64_t area = int64_t{t.baseM} * t.baseN;
  t.transLength = request.c.position == TPosition::VECIN ? request.c.Bytes(area) : 0;
  t.shareL1Size = L1Bytes(request, t), t.shareL0CSize = 4 * area * t.dbL0C;
  t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
  return nullptr;
}

}  // namespace ascops::host::product
