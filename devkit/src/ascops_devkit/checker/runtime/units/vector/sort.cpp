// Sort32 and MrgSort.
#include <numeric>

#include "numbers.h"
#include "units/vector/vector.h"

namespace ascops::checker {
namespace {

constexpr int64_t kItem = 8, kLists = 4;

// The documents do not place NaN. Kernels flip the sign bits to sort upwards, and count on NaN
// then coming last. So it lies beyond the infinity of its sign.
int Beyond(float value) { return value == value ? 0 : std::signbit(value) ? -1 : 1; }
bool Precedes(float a, float b) { return a > b || Beyond(a) > Beyond(b); }

}  // namespace

void Vector::Sort(LocalView dst, const Operand& scores, LocalView indices, int64_t repeats) {
  constexpr int64_t kGroup = 32;
  Begin("Sort32", PIPE_V);
  CheckType(context_, call().name, scores.type, true);
  context_.RequireAmount("repeatTime", repeats, UINT8_MAX);
  if (repeats == 0) return;
  const int64_t element = scores.element_bytes, count = repeats * kGroup;
  const Stretch keys = TouchStretch(scores.view, count * element, Use::kRead);
  const Stretch labels = TouchStretch(indices, count * 4, Use::kRead);
  const Stretch to = TouchStretch(dst, count * kItem, Use::kWrite);
  // A repeat reads all its items before it writes any.
  for (int64_t read = kGroup; read < count; read += kGroup) {
    const char* const how = "destination is read as a source by a later repeat";
    CheckApart({to, read * kItem}, {keys + read * element, kGroup * element}, how);
    CheckApart({to, read * kItem}, {labels + read * 4, kGroup * 4}, how);
  }

  for (int64_t first = 0; first < count; first += kGroup) {
    uint8_t data[kGroup * kItem] = {};
    Origin origins[kGroup * kItem] = {};
    const Place items{nullptr, nullptr, 0, data, origins}, group = keys + first * element;
    memory_.Move(items, group, {kGroup, element, kItem, element});
    memory_.Move(items + 4, labels + first * 4, {kGroup, 4, kItem, 4});
    // One undefined score could go anywhere, and move all the others.
    const Origin blank = memory_.Read(FirstOrigin(group.origins, kGroup * element));
    if (blank) std::fill_n(origins, sizeof(origins), blank);
    float values[kGroup];
    Decode(scores.type, group.data, kGroup, values);
    int order[kGroup];
    std::iota(order, order + kGroup, 0);
    std::stable_sort(order, order + kGroup,
                     [&](int a, int b) { return Precedes(values[a], values[b]); });
    for (int64_t i = 0; i < kGroup; ++i) {
      memory_.Move(to + (first + i) * kItem, items + order[i] * kItem, {1, kItem, 0, 0});
    }
  }
}

void Vector::Merge(const Operand& dst, const LocalView* lists, const uint16_t* lengths,
                   int32_t valid, bool stops, int64_t repeats) {
  Begin("MrgSort", PIPE_V);
  CheckType(context_, call().name, dst.type, true);
  context_.RequireAmount("repeatTimes", repeats, UINT8_MAX);
  if (valid != 3 && valid != 7 && valid != 15) {
    Fail({"parameter",
          Text("validBit must be 3, 7 or 15: it is ", valid),
          "put the lists first, and copy a single one",
          {Here()}});
  }
  const int32_t count = __builtin_popcount(valid);
  bool regular = count == kLists && !stops;
  for (int32_t i = 0; i < count; ++i) {
    Require("a list's length", lengths[i], 0, kMostRows);
    regular = regular && lengths[i] == lengths[0] &&
              lists[i].data == lists[0].data + i * lengths[0] * kItem;
  }
  if (repeats > 1 && !regular) {
    Fail({"parameter",
          "MrgSort repeats only over four adjoining lists of one length, without "
          "ifExhaustedSuspension",
          "call it once for each group of lists",
          {Here()}});
  }
  core().merged.reset();
  const int64_t step = kLists * lengths[0] * kItem;
  if (repeats > 1) {
    CheckApart({memory_.Locate(dst.view, repeats * step), repeats * step},
               {memory_.Locate(lists[0], repeats * step, kItem), repeats * step},
               "destination overlaps a list");
  }
  Operand to = dst;
  LocalView from[kLists];
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    to.view = Past(dst.view, repeat * step);
    for (int32_t i = 0; i < count; ++i) from[i] = Past(lists[i], repeat * step);
    MergeOnce(to, from, lengths, count, stops);
  }
}

void Vector::MergeOnce(const Operand& dst, const LocalView* lists, const uint16_t* lengths,
                       int32_t count, bool stops) {
  Stretch from[kLists] = {};
  for (int32_t i = 0; i < count; ++i) {
    if (lengths[i] > 0) from[i] = TouchStretch(lists[i], lengths[i] * kItem, Use::kRead, kItem);
  }
  int64_t taken[kLists] = {};
  std::vector<Place> items;
  // From the first undefined score on, the order is undefined.
  Origin blank = 0;
  size_t defined = 0;
  float previous = NAN;
  for (bool more = true; more;) {
    int32_t best = -1;
    float greatest = 0;
    for (int32_t i = 0; i < count; ++i) {
      if (taken[i] == lengths[i]) continue;
      const Place head = from[i] + taken[i] * kItem;
      if (stops) RequireDefined(head, dst.element_bytes);
      if (!blank) blank = memory_.Read(FirstOrigin(head.origins, dst.element_bytes));
      const float score = ValueOf(dst.type, head.data);
      if (best < 0 || Precedes(score, greatest)) best = i, greatest = score;
    }
    if (best < 0) break;
    items.push_back(from[best] + taken[best] * kItem);
    if (!blank && greatest > std::exchange(previous, greatest)) {
      Report({"parameter",
              Text("MrgSort's list ", best + 1, " is not sorted: item ", taken[best],
                   " is greater than the one before"),
              "sort each list first, greatest first, or mend its length",
              {Here()},
              memory_.BytesOf(items.back(), kItem)});
    }
    if (!blank) defined = items.size();
    more = ++taken[best] < lengths[best] || !stops;
  }

  const Stretch to = TouchStretch(dst.view, items.size() * kItem, Use::kWrite);
  for (int32_t i = 0; i < count; ++i) CheckApart(to, from[i], "destination overlaps a list");
  for (size_t i = 0; i < items.size(); ++i)
    memory_.Move(to + i * kItem, items[i], {1, kItem, 0, 0});
  std::fill(to.origins + defined * kItem, to.origins + to.bytes, blank);
  if (stops) core().merged = taken[0] | taken[1] << 16 | taken[2] << 32 | taken[3] << 48;
}

uint64_t Vector::Merged() {
  Begin("GetMrgSortResult");
  if (core().merged) return *core().merged;
  Fail({"undefined-value",
        "GetMrgSortResult follows no MrgSort that could stop early",
        "call MrgSort first, with ifExhaustedSuspension",
        {Here()}});
}

}  // namespace ascops::checker
