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
  // Since that write: the last read by each Pipe::reader, and the last atomic update.
  // A rival is one that was replaced by an access not ordered after it.
  Stamp reads[3], rival_read;
  Stamp update, rival_update;
  // In a block that is split: 8 times the index of its first part, plus log2 of their number.
  uint32_t parts;
};

// A cell covers a run of 32-byte blocks that are alike, or a part of a block that a smaller access
// has split. Pages are made when touched.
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

  // Calls visit(begin, end) for stretches of [0, bytes) that hold all that was ever touched.
  template <typename Visit>
  void EachTouched(int64_t bytes, Visit visit) const {
    constexpr int64_t kPageBytes = 32 * kCells;
    for (int64_t page = 0; page < int64_t(blocks_.size()); ++page) {
      if (blocks_[page]) visit(page * kPageBytes, std::min(bytes, (page + 1) * kPageBytes));
    }
  }

  // The cell of just these bytes, if an earlier access has split one off. Most scalar accesses have
  // one.
  Cell* Part(int64_t begin, int64_t bytes) {
    const uint64_t page = begin / 32 / kCells, index = begin / 32 % kCells;
    if (bytes >= 32 || page >= blocks_.size() || !blocks_[page]) return nullptr;
    const uint32_t parts =
        blocks_[page]->starts >> index & 1 ? blocks_[page]->cells[index].parts : 0;
    const int shift = 5 - parts % 8;
    if (bytes != 1 << shift || (begin & (bytes - 1))) return nullptr;
    return Parts(parts / 8) + (begin % 32 >> shift);
  }

  // Calls visit(cell, offset, bytes) for cells that exactly cover [begin, end).
  template <typename Visit>
  void Each(int64_t begin, int64_t end, Visit visit) {
    while (begin < end) {
      Page& page = PageOf(blocks_, begin / 32);
      const int index = begin / 32 % kCells;
      page.Cut(index);
      Cell& block = page.cells[index];
      const int64_t stop = std::min(end, (begin | 31) + 1);
      const int needed = 5 - __builtin_ctzll(begin | stop | 32);
      if (needed == 0 && block.parts == 0) {
        const int count = std::min<int64_t>(page.Length(index), (end - begin) / 32);
        page.Cut(index + count);
        visit(block, begin, 32 * count);
        page.Join(index);
        begin += 32 * count;
        continue;
      }
      page.Cut(index + 1);
      if (needed > int(block.parts % 8)) Split(block, needed);
      const int shift = 5 - block.parts % 8;
      Cell* part = Parts(block.parts / 8) + (begin % 32 >> shift);
      for (; begin < stop; begin += 1 << shift) visit(*part++, begin, 1 << shift);
    }
  }

 private:
  static constexpr int kCells = 64;
  static constexpr uint64_t kSparePages = 16384;

  // Among blocks, only the cell that starts a run holds anything.
  struct Page {
    int Previous(int index) const {
      return index - 1 - __builtin_clzll(starts << (kCells - index));
    }

    int Length(int index) const {
      const uint64_t later = starts >> index >> 1;
      return later ? __builtin_ctzll(later) + 1 : kCells - index;
    }

    void Cut(int index) {
      if (index == kCells || starts >> index & 1) return;
      cells[index] = cells[Previous(index)];
      starts |= uint64_t{1} << index;
    }

    void Join(int index) {
      if (index > 0 && cells[index] == cells[Previous(index)]) starts ^= uint64_t{1} << index;
    }

    uint64_t starts;  // A bit for each cell.
    Cell cells[kCells];
  };
  using Owned = std::unique_ptr<Page>;

  // Pages that earlier runs have already faulted in.
  static std::vector<Owned>& Spare() {
    static auto* pages = new std::vector<Owned>;
    return *pages;
  }

  static Page& PageOf(std::vector<Owned>& pages, uint64_t index) {
    const uint64_t page = index / kCells;
    if (page >= pages.size() || !pages[page]) AddPage(pages, page);
    return *pages[page];
  }

  Cell* Parts(uint32_t first) { return PageOf(parts_, first).cells + first % kCells; }

  __attribute__((noinline)) static void AddPage(std::vector<Owned>& pages, uint64_t page) {
    if (page >= pages.size()) pages.resize(page + 1);
    if (Spare().empty()) Spare().emplace_back(new Page);
    pages[page] = std::move(Spare().back());
    Spare().pop_back();
    pages[page]->starts = 1;
    pages[page]->cells[0] = {};
  }

  void Split(Cell& block, int log_parts) {
    const uint32_t count = 1 << log_parts, first = (next_part_ + count - 1) / count * count;
    if (first >= UINT32_MAX / 8 - 32) throw std::bad_alloc();
    next_part_ = first + count;
    Cell* const parts = Parts(first);
    const Cell* const old = block.parts ? Parts(block.parts / 8) : &block;
    for (uint32_t i = 0; i < count; ++i) parts[i] = old[i >> (log_parts - block.parts % 8)];
    block.parts = first * 8 + log_parts;
  }

  std::vector<Owned> blocks_, parts_;
  uint32_t next_part_ = 0;
};

}  // namespace ascops::checker
