// The scalar unit reaches global memory through a write-back cache of 64-byte lines, which is
// private to its core and which copies go past. A core's cache is written back when it ends.
#include "order/ordering.h"

namespace ascops::checker {
namespace {

// The bytes of a line that lie in [begin, end), a bit each.
uint64_t MaskOf(int64_t line, int64_t begin, int64_t end) {
  const int64_t first = std::max(begin, line * kLine), last = std::min(end, (line + 1) * kLine);
  return ~uint64_t{0} >> (kLine - (last - first)) << first % kLine;
}

bool IsIn(const CachedLine& line, const Core& core) {
  return line.core == core.index && !line.cleaned_by;
}

template <typename AccessOrCall>
bool IsCached(const AccessOrCall& access) {
  return access.pipe == PIPE_S && !access.direct;
}

Stamp LastWriter(const Cell& cell) { return cell.update ? cell.update : cell.write; }

}  // namespace

// [begin, end) shares a line with a write in progress. If either is scalar, the whole line moves.
void Ordering::CheckSharedLine(const Place& place, int64_t begin, int64_t end, Stamp now) {
  Global& global = *place.global;
  end = std::min(end, global.array->bytes);
  global.shadow.Each(begin, end, [&](Cell& cell, int64_t, int64_t) {
    const Stamp writer = LastWriter(cell);
    const Access& access = accesses_[writer / 32];
    if (Ordered(writer) || access.core == core().index) return;
    if (!IsCached(access) && !IsCached(call())) return;
    if (context_.findings.Repeats("cache-line", {PartyOf(writer), PartyOf(now)})) return;
    const int64_t line = begin / kLine * kLine;
    Report({"cache-line",
            Text(launch().cubes
                     ? Text(context_.NameOf(access.core), " and ", context_.NameOf(core().index))
                     : Text("cores ", access.core, " and ", core().index),
                 " write one 64-byte line, and a scalar store writes the whole line back"),
            "give each core whole lines, or stage the values in UB and use DataCopyPad",
            {PartyOf(writer), PartyOf(now)},
            {global.array->name, 0, line, line + kLine}});
  });
}

void Ordering::CacheLine(Global& global, int64_t line) {
  const auto [from, to] = global.cached.equal_range(line);
  if (std::any_of(from, to, [&](auto& entry) { return IsIn(entry.second, core()); })) return;
  CachedLine cached{core().index};
  // Another core's write that is not ordered before this may as well come after it.
  global.shadow.Each(line * kLine, (line + 1) * kLine, [&](Cell& cell, int64_t at, int64_t bytes) {
    const Stamp writer = LastWriter(cell);
    if (Ordered(writer) || accesses_[writer / 32].core == core().index) return;
    cached.stale |= MaskOf(line, at, at + bytes);
    cached.staled_by = writer;
  });
  global.cached.emplace(line, cached);
  core().cached_lines.emplace_back(&global, line);
}

void Ordering::CheckCaches(const Place& place, int64_t bytes, Use use, Stamp now) {
  Global& global = *place.global;
  const int64_t begin = place.offset, end = begin + bytes;
  const int64_t first = begin / kLine, last = (end - 1) / kLine;
  const bool scalar = IsCached(call()), writes = use != Use::kRead;
  if (!scalar && !global.stored_by_scalar && global.cached.empty()) return;
  global.stored_by_scalar |= scalar && writes;
  if (writes && global.stored_by_scalar) {
    CheckSharedLine(place, first * kLine, begin, now);
    CheckSharedLine(place, end, (last + 1) * kLine, now);
  }

  for (int64_t line = first; scalar && line <= last; ++line) CacheLine(global, line);

  for (auto entry = global.cached.lower_bound(first);
       entry != global.cached.end() && entry->first <= last; ++entry) {
    CachedLine& line = entry->second;
    if (line.cleaned_by && (line.core == core().index || Ordered(line.cleaned_by))) continue;
    const uint64_t mask = MaskOf(entry->first, begin, end);
    // A read misses only the bytes that differ; a write-back overwrites the whole line.
    const uint64_t affected = writes ? ~uint64_t{0} : mask;
    const auto report = [&](Stamp earlier, const char* message, const char* fix) {
      // An unordered pair is a race, and is reported as one.
      if (!Ordered(earlier) && accesses_[earlier / 32].core != core().index) return;
      Report({"stale-cache",
              message,
              fix,
              {PartyOf(earlier), PartyOf(now)},
              memory_.BytesOf(place, bytes)});
    };
    if (scalar && line.core == core().index) {
      if (line.stale & affected) {
        report(line.staled_by, "the scalar cache still holds this line as it was before a write",
               "call DataCacheCleanAndInvalid before the scalar access");
      }
      if (writes) line.dirty |= mask, line.dirtied_by = now;
    } else {
      if (line.dirty & affected) {
        report(line.dirtied_by, "a scalar store to this line is still only in its core's cache",
               "call DataCacheCleanAndInvalid after the store");
      }
      if (writes) line.stale |= mask, line.staled_by = now;
    }
  }
}

void Ordering::ReadThroughCopyCache(const Place& place, int64_t bytes) {
  constexpr size_t kCacheBytes = 32 << 10;
  const Global& global = *place.global;
  if (global.array->role == Role::kInput) return;
  auto& cache = core().copy_cache;
  Stamp missed = 0;
  const int64_t end = std::min(place.offset + bytes, global.array->bytes);
  place.shadow().Each(place.offset, end, [&](Cell& cell, int64_t first, int64_t size) {
    for (int64_t at = first; at < first + size; ++at) {
      const Stamp writer = LastWriter(cell);
      if (cache.try_emplace(global.data + at, writer).first->second != writer) missed = writer;
      // Which bytes then stay is not documented, so none is taken to.
      if (cache.size() > kCacheBytes) cache.clear();
    }
  });
  if (!missed) return;
  Report({"stale-cache",
          "the cache of copies of several dimensions still holds these bytes as they were before a "
          "write",
          "call NdDmaDci before the copy",
          {PartyOf(missed), Here("reads")},
          memory_.BytesOf(place, bytes)});
}

// Writes back and forgets the line at that address; every line if it is null.
void Ordering::DropLines(const void* address) {
  const auto drop = [&](const std::pair<Global*, int64_t>& held) {
    const auto [global, line] = held;
    if (address && uintptr_t(address) - uintptr_t(global->data + line * kLine) >= kLine) {
      return false;
    }
    auto entry = global->cached.lower_bound(line);
    while (!IsIn(entry->second, core())) ++entry;
    // Cores that met this one after its store need not wait for this write-back.
    if (entry->second.dirty && (core().met || core().hard_barrier_at)) {
      entry->second.cleaned_by = StampOf(Use::kWrite);
    } else {
      global->cached.erase(entry);
    }
    return true;
  };
  auto& lines = core().cached_lines;
  lines.erase(std::remove_if(lines.begin(), lines.end(), drop), lines.end());
}

}  // namespace ascops::checker
