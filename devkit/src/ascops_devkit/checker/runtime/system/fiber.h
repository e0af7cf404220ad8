// Stacks of their own for cores and threads, which can then wait at barriers.
#pragma once

#include <setjmp.h>

#include <exception>
#include <memory>

#include "mapping.h"

namespace ascops::checker {

class Fiber {
 public:
  // Finished fibers are kept for the next run, since making one takes system calls.
  struct Recycle {
    void operator()(Fiber* fiber) const;
  };
  using Owned = std::unique_ptr<Fiber, Recycle>;

  // A fiber that calls body(argument) when first resumed.
  static Owned Make(void (*body)(void*), void* argument);

  // Runs it until it suspends or returns. What it throws is thrown on from here.
  void Resume();
  static void Suspend();

  static Fiber* running() { return running_; }
  // After a signal handler has jumped out of the running fiber.
  static void Abandon() { running_ = nullptr; }

  bool done() const { return done_; }
  uintptr_t stack_begin() const { return uintptr_t(stack_.data()); }
  uintptr_t stack_bytes() const { return stack_.bytes(); }
  bool Holds(const void* address) const {
    return uintptr_t(address) - stack_begin() < stack_bytes();
  }

 private:
  Fiber();
  static void Main();
  static void RunBody();

  static inline Fiber* running_ = nullptr;

  Mapping stack_;
  jmp_buf start_, inside_, outside_;
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
  bool started_ = false;
  bool done_ = false;
  std::exception_ptr thrown_;
};

}  // namespace ascops::checker
