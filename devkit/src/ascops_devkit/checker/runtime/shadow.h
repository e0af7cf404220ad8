// For each byte of a memory, the accesses that a new one could conflict with.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

namespace ascops::checker {

// An access: 32 times its record's index, plus its thread's lane in the warp. 0 is none.
using Stamp = uint32_t;

struct Cell {
  bool operator==(const Cell& other) const { return std::memcmp(this, &other, sizeof(Cell)) == 0; }

  Stamp write;
  // Since that write: the last read by S, by V and by a copy pipe, and the last atomic update.
  // A rival is one that was replaced by an access not ordered after it.
  Stamp reads[3], rival_read;
  Stamp update, rival_update;
  // In a block that is split: 8 times the index of its first part, plus log2 of their number.
  uint32_t parts;
};

// A cell covers a 32-byte block, until a smaller access splits it. Pages are made when touched.
class Shadow {
 public:
  Shadow() = default;
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;
  ~Shadow() { Clear(); }

  void Clear() {
    for (auto* pages : {&blocks_, &parts_}) {
      for (Owned& page : *pages) {
        if (page && Spare().size() < kSparePages) Spare().push_back(std::move(page));
      }
      pages->clear();
    }
    next_part_ = 0;
  }

  // Calls visit(cell, offset, bytes) for cells that exactly cover [begin, end).
  template <typename Visit>
  void Each(int64_t begin, int64_t end, Visit visit) {
    while (begin < end) {
      Cell& block = At(blocks_, begin / 32);
      const int64_t stop = std::min(end, (begin | 31) + 1);
      const int needed = 5 - __builtin_ctzll(begin | stop | 32);
      if (needed > int(block.parts % 8)) Split(block, needed);
      if (block.parts == 0) {
        visit(block, begin, 32);
        begin = stop;
        continue;
      }
      const int shift = 5 - block.parts % 8;
      Cell* part = &At(parts_, block.parts / 8) + (begin % 32 >> shift);
      for (; begin < stop; begin += 1 << shift) visit(*part++, begin, 1 << shift);
    }
  }

 private:
  static constexpr uint64_t kCells = 128, kSparePages = 8192;
  struct Page {
    Cell cells[kCells];
  };
  using Owned = std::unique_ptr<Page>;

  // Pages that earlier runs have already faulted in.
  static std::vector<Owned>& Spare() {
    static auto* pages = new std::vector<Owned>;
    return *pages;
  }

  static Cell& At(std::vector<Owned>& pages, uint64_t index) {
    const uint64_t page = index / kCells;
    if (page >= pages.size() || !pages[page]) AddPage(pages, page);
    return pages[page]->cells[index % kCells];
  }

  __attribute__((noinline)) static void AddPage(std::vector<Owned>& pages, uint64_t page) {
    if (page >= pages.size()) pages.resize(page + 1);
    if (Spare().empty()) Spare().emplace_back(new Page);
    pages[page] = std::move(Spare().back());
    Spare().pop_back();
    *pages[page] = {};
  }

  void Split(Cell& block, int log_parts) {
    const uint32_t count = 1 << log_parts, first = (next_part_ + count - 1) / count * count;
    if (first >= UINT32_MAX / 8 - 32) throw std::bad_alloc();
    next_part_ = first + count;
    Cell* const parts = &At(parts_, first);
    const Cell* const old = block.parts ? &At(parts_, block.parts / 8) : &block;
    for (uint32_t i = 0; i < count; ++i) parts[i] = old[i >> (log_parts - block.parts % 8)];
    block.parts = first * 8 + log_parts;
  }

  std::vector<Owned> blocks_, parts_;
  uint32_t next_part_ = 0;
};

}  // namespace ascops::checker
