// A model of a chip, which runs a job's launches and records their faults.
//
// Cores take turns, and each runs in program order. Whether two accesses are ordered is decided by
// clocks, not by when they ran, so no finding depends on timing.
#pragma once

#include "units/copies.h"
#include "units/cube/cube.h"
#include "units/highlevel.h"
#include "units/print.h"
#include "units/product.h"
#include "units/scalars.h"
#include "units/sync/sync.h"
#include "units/threads.h"
#include "units/vector/absent.h"
#include "units/vector/vector.h"

namespace ascops::checker {

class Machine {
 public:
  explicit Machine(const Job& job);

  // Runs the launches in order, and writes the arrays if there was no fault. False if a signal
  // interrupted it.
  bool Run(bool interruptible);

  // Keeps the work of the run in it.
  void Record(Timeline& timeline) { context_.timeline = &timeline; }

  // Whether no fault stopped it.
  bool finished() const { return finished_; }
  const std::vector<Finding>& findings() const { return context_.findings.all(); }
  const Sites& sites() const { return context_.sites; }

 private:
  bool RunLaunch(bool interruptible);
  void RunCores();
  void MakeCore(int32_t index);
  // Gives a turn to each of the block's cores that can go on. False if none could.
  bool ResumeBlock(int32_t block);
  void ResumeCore(Core& core);
  void FinishCore();

  // outputs.cpp
  void CheckOutput(Global& global);

  const Job& job_;
  Context context_{job_.platform};
  Memory memory_{context_, job_};
  Ordering order_{context_, memory_};

  const Unit::Shared shared_{context_, memory_, order_};
  Buffers buffers_{shared_};
  Sync sync_{shared_};
  Copies copies_{shared_};
  Cube cube_{shared_, copies_};
  Products products_{shared_};
  Vector vector_{shared_};
  AbsentVector absent_vector_{context_, vector_};
  Printer printer_{shared_};
  Threads threads_{shared_, buffers_};
  registers::Unit registers_{shared_};
  HighLevel high_level_{shared_, buffers_};
  Scalars scalars_;

  volatile int side_ = 0;  // The Kind of core whose library is running, for the signal handler.
  bool finished_ = false;
  std::vector<const void*> arguments_;
};

}  // namespace ascops::checker
