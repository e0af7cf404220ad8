// Loads and stores: GetValue, SetValue and raw pointers, by the scalar unit or by a SIMT thread.
#pragma once

#include <set>

#include "units/registers/unit.h"
#include "units/statics.h"
#include "units/threads.h"

namespace ascops::checker {

class Scalars final : public ScalarModel, Unit {
 public:
  // `machine` and `runtime` are where the units and their code lie.
  Scalars(Shared shared, registers::Unit& registers, Threads& threads, Image machine, Image runtime)
      : Unit(shared),
        registers_(registers),
        threads_(threads),
        machine_(machine),
        runtime_(runtime) {}

  void Element(LocalView tensor, int64_t index, int32_t element_bytes) override;
  void Load(const void* address, uint64_t bytes, bool aligned) override;
  void LoadUncached(const void* address, uint64_t bytes, bool aligned) override;
  void Store(const void* address, uint64_t bytes, bool aligned) override;
  void Update(const void* address, uint64_t bytes) override;
  void AccessDirectly(const char* call, Direct kind, Type type, const void* address,
                      int64_t bytes) override;
  void CleanCache(const void* line) override;

 private:
  void Raw(const void* address, int64_t bytes, bool aligned, Use use, bool uncached = false);
  void Access(const void* address, int64_t bytes, bool aligned, Use use, bool uncached);
  template <typename Step>
  void BeginHolding(Step begin);
  void Define(const Place& place, int64_t bytes, Use use, bool may_hold = false);
  void Look(const Place& place, int64_t bytes);
  bool Polls(const Place& place, int64_t bytes);

  registers::Unit& registers_;
  Threads& threads_;
  const Image machine_, runtime_;
  Statics statics_{context_};
  std::set<SiteId> polling_;  // The loads that were seen to wait for a flag.
  int64_t idle_looks_ = 0;    // Of all cores, since one last found something new.
};

}  // namespace ascops::checker
