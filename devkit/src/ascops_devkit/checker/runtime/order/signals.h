// Data that a thread hands over: it writes, makes a fence, and then sets a flag. Whoever reads that
// flag, or a later value of it, comes after all that came before the fence.
#pragma once

#include "core.h"

namespace ascops::checker {

Knowledge Merged(const Knowledge& a, const Knowledge& b);

class Signals {
 public:
  // An address, and for one in UB its core; else -1.
  using Where = std::pair<const void*, int32_t>;
  static constexpr uint32_t kNoFlag = UINT32_MAX;

  bool empty() const { return flags_.empty(); }
  uint32_t FlagAt(Where where) const;
  // A flag that lies nowhere carries a block's fences through its barrier.
  uint32_t NewFlag();
  uint32_t NewFlag(Where where) { return places_[where] = NewFlag(); }
  void Overwrite(Where where) { places_.erase(where); }

  // `write` is the access that sets the flag, or 0.
  void Send(uint32_t flag, const Core& core, int32_t thread, const Witness& sender, Stamp write);
  Knowledge Receive(uint32_t flag, const Knowledge& known) const;

  // Whether the access comes before a known signal, for a thread of that core.
  bool Covers(const Knowledge& known, int32_t core, const Access& access, Stamp stamp) const;
  // Whether its thread is known to have set some other flag after the same fence.
  bool Misses(const Knowledge& known, uint32_t flag, const Access& access, Stamp stamp) const;

 private:
  struct Flag {
    uint32_t signals = 0;
    Knowledge passed_on;  // What its senders knew.
  };

  // What a signal follows: of its own thread, and of the rest of its core.
  struct OfThread {
    Signal signal;
    uint32_t fences, wide_fences;
    Stamp write;
  };
  struct OfCore {
    Signal signal;
    uint32_t tick, barriers;
    bool wide;
    Clock clock;
  };

  const std::vector<OfThread>& SentBy(const Access& access, Stamp stamp) const;

  std::vector<Flag> flags_;
  std::map<Where, uint32_t> places_;
  std::map<std::tuple<int32_t, uint32_t, int32_t>, std::vector<OfThread>>
      threads_;  // By core, tick and thread.
  std::map<int32_t, std::vector<OfCore>> cores_;
};

}  // namespace ascops::checker
