// The bytes that one side of a call uses, as long runs: the ordering costs by the run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace ascops::checker {

class Footprint {
 public:
  struct Step {
    int64_t count, pitch;
  };
  struct Run {
    int64_t begin, end;
  };

  Footprint() = default;
  Footprint(int64_t start, int64_t bytes, std::initializer_list<Step> steps = {}) {
    Add(start, bytes, steps);
  }

  // A run of `bytes`, repeated along up to three steps.
  void Add(int64_t start, int64_t bytes, std::initializer_list<Step> given = {}) {
    Step steps[3] = {{1, 0}, {1, 0}, {1, 0}};
    std::copy(given.begin(), given.end(), steps);
    for (Step& step : steps) {
      if (step.pitch < 0) start += (step.count - 1) * step.pitch, step.pitch = -step.pitch;
    }
    std::sort(steps, steps + 3, [](Step a, Step b) { return a.pitch < b.pitch; });
    int64_t extent = bytes;
    for (Step& step : steps) {
      extent += (step.count - 1) * step.pitch;
      if (step.pitch > bytes) continue;
      overlaps_ |= step.count > 1 && step.pitch < bytes;
      bytes += (step.count - 1) * step.pitch;
      step.count = 1;
    }
    begin_ = parts_.empty() ? start : std::min(begin_, start);
    end_ = std::max(end_, start + extent);
    parts_.push_back({start, bytes, {steps[0], steps[1], steps[2]}});
    runs_.clear();
  }

  bool empty() const { return parts_.empty(); }
  int64_t begin() const { return begin_; }
  int64_t end() const { return end_; }

  // In order, and apart. There may be many: ask only once the extent is known to fit.
  const std::vector<Run>& Runs() {
    if (!runs_.empty() || empty()) return runs_;
    for (const auto& [start, bytes, steps] : parts_) {
      for (int64_t c = 0; c < steps[2].count; ++c) {
        for (int64_t b = 0; b < steps[1].count; ++b) {
          for (int64_t a = 0; a < steps[0].count; ++a) {
            const int64_t at = start + a * steps[0].pitch + b * steps[1].pitch + c * steps[2].pitch;
            runs_.push_back({at, at + bytes});
          }
        }
      }
    }
    const auto earlier = [](Run a, Run b) { return a.begin < b.begin; };
    if (!std::is_sorted(runs_.begin(), runs_.end(), earlier)) {
      std::sort(runs_.begin(), runs_.end(), earlier);
    }
    size_t last = 0;
    for (size_t i = 1; i < runs_.size(); ++i) {
      overlaps_ |= runs_[i].begin < runs_[last].end;
      if (runs_[i].begin > runs_[last].end) runs_[++last] = runs_[i];
      runs_[last].end = std::max(runs_[last].end, runs_[i].end);
    }
    runs_.resize(last + 1);
    return runs_;
  }

  // Whether it has some byte twice.
  bool Overlaps() {
    int64_t total = 0;
    for (const auto& [start, bytes, steps] : parts_) {
      total += bytes * steps[0].count * steps[1].count * steps[2].count;
    }
    // That bounds the runs which are left to list.
    if (overlaps_ || total > end_ - begin_) return true;
    Runs();
    return overlaps_;
  }

 private:
  struct Part {
    int64_t start, bytes;
    Step steps[3];
  };

  std::vector<Part> parts_;
  std::vector<Run> runs_;
  int64_t begin_ = 0, end_ = 0;
  bool overlaps_ = false;
};

}  // namespace ascops::checker
