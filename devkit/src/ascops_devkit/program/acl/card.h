// What our ACL asks of the card behind it. checked_card.cpp answers with the checker.
#pragma once

#include <stdint.h>

#include <string>
#include <vector>

#include "acl/acl.h"

namespace ascops::acl {

// Return addresses in the program, the innermost first.
using Site = std::vector<uintptr_t>;

struct Chip {
  int arch;  // 0 if there is no card.
  int64_t cores, ub_bytes, max_threads;
};

// The program knows device memory by `address`, at which nothing lies in its own process.
struct Allocation {
  uintptr_t address;
  size_t bytes;
  Site made_at;
  uint8_t* data = nullptr;
  uint8_t* state = nullptr;  // As in model/byte_state.h; it starts as 0.
  uint64_t place = 0;        // The card's to use.
};

struct Party {
  std::string action;
  Site site;
};

// The makings of a finding.
struct Note {
  const char* kind;
  bool warning;
  std::string message;
  const char* fix;
  std::vector<Party> parties;
  const Allocation* allocation = nullptr;
  size_t begin = 0, end = 0;
};

Chip TheChip();
// Sets `data` and `state`; false if there is no room.
bool Back(Allocation& allocation);
void Release(Allocation& allocation);
void Report(const Note& note);

// For the card to call. `run` does a launch's work at once, marks the bytes that it used in their
// `state`, and returns whether it ran to its end.
struct Kernel {
  const char* name;
  Site site;
  uint64_t blocks, threads, ub_bytes;
  bool (*run)(const std::vector<Allocation*>& memory, const void* context);
  const void* context;
};
void Enqueue(const Kernel& kernel, aclrtStream stream);
Site Here();

}  // namespace ascops::acl
