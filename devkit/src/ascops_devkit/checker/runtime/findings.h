// What a run found. docs/checker.md describes each kind.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "model/model.h"
#include "sites.h"

namespace ascops::checker {

// One of the calls or accesses that a finding is about.
struct Party {
  SiteId site;
  int32_t core;
  pipe_t pipe;
  int32_t thread = -1;    // -1 outside SIMT.
  const char* verb = "";  // "reads", "writes", ...
};

struct Bytes {
  std::string buffer;
  SiteId made_at = 0;  // A UB buffer's InitBuffer.
  int64_t begin = 0;
  int64_t end = 0;
};

struct Finding {
  std::string kind;
  std::string message;
  std::string fix;
  std::vector<Party> parties;  // The earlier first.
  Bytes bytes = {};
  int64_t count = 1;
  bool warning = false;
};

class Findings {
 public:
  // Counts a repeat if these sites already have a finding of this kind.
  bool Repeats(const std::string& kind, const std::vector<Party>& parties, bool warning = false) {
    for (Finding& known : all_) {
      if (known.warning != warning) continue;
      if (known.kind != kind || known.parties.size() != parties.size() || parties.empty()) continue;
      const auto same = [](const Party& a, const Party& b) { return a.site == b.site; };
      if (std::equal(parties.begin(), parties.end(), known.parties.begin(), same))
        return ++known.count;
    }
    return false;
  }

  void Add(Finding finding) {
    // Counted apart, so that no number of warnings hides a fault.
    size_t& kept = finding.warning ? warnings_ : faults_;
    if (Repeats(finding.kind, finding.parties, finding.warning) || kept == kMost) return;
    ++kept;
    all_.push_back(std::move(finding));
  }

  const std::vector<Finding>& all() const { return all_; }
  bool has_faults() const { return faults_ > 0; }

 private:
  static constexpr size_t kMost = 200;

  std::vector<Finding> all_;
  size_t faults_ = 0, warnings_ = 0;
};

inline void Append(std::string& text, const char* part) { text += part; }
inline void Append(std::string& text, const std::string& part) { text += part; }
inline void Append(std::string& text, int64_t part) { text += std::to_string(part); }

template <typename... Part>
__attribute__((cold, noinline)) std::string Text(Part... parts) {
  std::string text;
  (Append(text, parts), ...);
  return text;
}

inline const char* TypeName(Type type) {
  constexpr const char* kNames[] = {
      "int8_t",     "uint8_t",    "int16_t",    "uint16_t",     "int32_t",      "uint32_t",
      "int64_t",    "uint64_t",   "half",       "bfloat16_t",   "float",        "double",
      "bool",       "this type",  "int4b_t",    "fp4x2_e2m1_t", "fp4x2_e1m2_t", "fp8_e4m3fn_t",
      "fp8_e5m2_t", "hifloat8_t", "fp8_e8m0_t", "complex32",    "complex64"};
  return kNames[int(type)];
}

}  // namespace ascops::checker
