// One pass of a driver over a range of elements.
//
// A pass runs some work on each tile, by work.Take(step, queues, place). `place` is what all pieces
// of the work share. They may use Place::kSlots tiles of its `room`. If Work::kCarries, the first
// keeps its values from step to step and from pass to pass; otherwise none does.
//
// No local struct here or in a piece of work is const: g++ 12 would keep it in memory.
#pragma once

#include "ascops/formula/queues.h"

namespace ascops {

template <typename Work, typename Queues, typename Place>
__attribute__((noinline)) __aicore__ void TakeApart(const Work& work, const Step& step,
                                                    Queues& queues, const Place& place) {
  work.Take(step, queues, place);
}

// A step that is not joined is a call, so every pass that does this work shares its code.
template <typename Work, typename Queues, typename Place>
__aicore__ inline void Take(const Work& work, const Step& step, Queues& queues,
                            const Place& place) {
  if constexpr (Queues::kStepping != Stepping::kNotJoined) {
    work.Take(step, queues, place);
  } else {
    TakeApart(work, step, queues, place);
  }
}

// One piece of work and then another, on each tile.
template <typename First, typename Second>
struct Both {
  static constexpr bool kCarries = First::kCarries || Second::kCarries;

  First first;
  Second second;
};

template <typename First, typename Second, typename Queues, typename Place>
__aicore__ inline void Take(const Both<First, Second>& both, const Step& step, Queues& queues,
                            const Place& place) {
  Take(both.first, step, queues, place);
  Take(both.second, step, queues, place);
}

template <typename First, typename Second>
__aicore__ inline Both<First, Second> Then(const First& first, const Second& second) {
  return {first, second};
}

template <typename Work>
struct Maybe {
  static constexpr bool kCarries = Work::kCarries;

  Work work;
  bool wanted;
};

template <typename Work, typename Queues, typename Place>
__aicore__ inline void Take(const Maybe<Work>& maybe, const Step& step, Queues& queues,
                            const Place& place) {
  if (likely(maybe.wanted)) Take(maybe.work, step, queues, place);
}

template <typename Work>
__aicore__ inline Maybe<Work> If(bool wanted, const Work& work) {
  return {work, wanted};
}

// The tile of a pass. `cpu` takes kJoinedStep, whatever the plan allows.
__aicore__ inline int32_t PassTile(int32_t planned) {
  return kJoinsSteps ? kJoinedStep : WalkedTile(planned);
}

// The whole steps of a pass on `cpu`. In a function of its own, whose buffers nothing else can see,
// the compiler keeps every tile in registers.
template <typename Work, typename Queues, typename Place>
__attribute__((noinline, flatten)) __aicore__ void JoinedSteps(const Work& given,
                                                               const Queues& real,
                                                               const Place& shared, int32_t begin,
                                                               int32_t end) {
  OwnRoom<kRepeatFloats * Queues::kInBytes> in;
  OwnRoom<kRepeatFloats * Queues::kOutBytes> out;
  OwnRoom<kRepeatFloats * Place::kSlots * sizeof(float)> room;
  typename Queues::ForSteps queues(real, in.For(LocalTensor<uint8_t>()),
                                   out.For(LocalTensor<uint8_t>()));
  Work work = given;
  Place place = shared;
  place.room = room.For(shared.room);
  if constexpr (Work::kCarries) AscendC::DataCopy(place.room, shared.room, kJoinedStep);
  for (int64_t at = begin; at != end; at += kJoinedStep) {
    Take(work, {at, kJoinedStep, false, 0}, queues, place);
  }
  if constexpr (Work::kCarries) AscendC::DataCopy(shared.room, place.room, kJoinedStep);
}

template <bool kJoins, typename Work, typename Queues, typename Place>
__aicore__ inline void Pass(const Work& work, Queues& queues, const Place& place, int32_t begin,
                            int32_t end, int32_t tile, int32_t buffers) {
  if constexpr (kJoinsSteps) {
    const int32_t rest = (end - begin) & (kJoinedStep - 1);
    if constexpr (kJoins) {
      JoinedSteps(work, queues, place, begin, end - rest);
    } else {
      for (int32_t at = begin; at != end - rest; at += kJoinedStep) {
        Take(work, {at, kJoinedStep, false, 0}, queues, place);
      }
    }
    // The lanes began alike. Back in order, they give the bits that any other type would.
    if constexpr (Queues::kDeals && Work::kCarries) Undeal(place.room, kJoinedStep);
    if (rest > 0) Take(work, {end - rest, rest, false, 0}, queues, place);
  } else {
    for (int64_t at = begin; at < end; at += tile) {
      Take(work, StepAt(at, begin, end, tile, buffers), queues, place);
    }
  }
}

}  // namespace ascops
