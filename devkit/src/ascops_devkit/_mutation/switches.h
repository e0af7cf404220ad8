// What a mutated kernel calls. One library holds all its mutants, and a number picks among them.
#pragma once

extern "C" {
__attribute__((visibility("default"))) int ascops_mutant = -1;
__attribute__((visibility("default"))) bool ascops_reached[4096];
__attribute__((visibility("default"))) bool ascops_shrink_next = false;
}

namespace ascops_mutation {

__attribute__((no_sanitize("thread"), noinline)) inline bool Is(int mutant) {
  ascops_reached[mutant] = true;
  return ascops_mutant == mutant;
}

// A dropped call that would have given a tensor leaves it unset.
template <typename Call>
auto Unless(int mutant, Call call) {
  return Is(mutant) ? decltype(call())() : call();
}

// This takes two numbers: one for each direction.
template <typename T>
T Shifted(int mutant, T value) {
  return value + Is(mutant) - Is(mutant + 1);
}

// Marks a call that is given the pipe, to shrink the first buffer that it makes.
template <typename Pipe>
__attribute__((no_sanitize("thread"), noinline)) Pipe& Shrinking(int mutant, Pipe& pipe) {
  if (Is(mutant)) ascops_shrink_next = true;
  return pipe;
}

__attribute__((no_sanitize("thread"), noinline)) inline unsigned Shrunk(int mutant,
                                                                        unsigned bytes) {
  const bool shrink = Is(mutant) || ascops_shrink_next;
  ascops_shrink_next = false;
  return !shrink ? bytes : (bytes > 32 ? bytes - 32 : 0);
}

template <typename Atomic, typename T, typename Value>
T Add(int mutant, Atomic atomic, T* address, Value value) {
  if (!Is(mutant)) return atomic(address, value);
  const T old = *address;
  *address = old + value;
  return old;
}

}  // namespace ascops_mutation
