#include "fiber.h"

#include <ucontext.h>

#include <utility>
#include <vector>

namespace ascops::checker {
namespace {

constexpr uint64_t kStackBytes = 512 << 10;
// A process may have only about 65,000 mappings. Stacks with no guard between them count as one.
constexpr size_t kMostGuarded = 16384, kMostIdle = 4096;

size_t fibers_alive = 0;

std::vector<Fiber*>& IdleFibers() {
  static auto* fibers = new std::vector<Fiber*>;
  return *fibers;
}

}  // namespace

// A context only gets the stack going. Switching is by _longjmp, which makes no system call.
Fiber::Fiber() : stack_(kStackBytes, fibers_alive < kMostGuarded ? Mapping::kPage : 0) {
  ++fibers_alive;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {stack_.data(), 0, stack_.bytes()};
  context.uc_link = nullptr;
  makecontext(&context, Main, 0);
  Fiber* const outer = std::exchange(running_, this);
  if (_setjmp(outside_) == 0) setcontext(&context);
  running_ = outer;
}

void Fiber::Main() {
  if (_setjmp(running_->start_) != 0) RunBody();
  _longjmp(running_->outside_, 1);
}

__attribute__((noinline)) void Fiber::RunBody() {
  try {
    running_->body_(running_->argument_);
  } catch (...) {
    running_->thrown_ = std::current_exception();
  }
  running_->done_ = true;
}

Fiber::Owned Fiber::Make(void (*body)(void*), void* argument) {
  auto& idle = IdleFibers();
  if (idle.empty()) idle.push_back(new Fiber);
  Owned fiber(idle.back());
  idle.pop_back();
  fiber->body_ = body;
  fiber->argument_ = argument;
  fiber->started_ = fiber->done_ = false;
  return fiber;
}

// One that did not finish may have crashed, with its stack overwritten.
void Fiber::Recycle::operator()(Fiber* fiber) const {
  if (fiber->done_ && IdleFibers().size() < kMostIdle && fiber->stack_.margin() > 0) {
    IdleFibers().push_back(fiber);
  } else {
    --fibers_alive;
    delete fiber;
  }
}

void Fiber::Resume() {
  Fiber* const outer = std::exchange(running_, this);
  if (_setjmp(outside_) == 0) _longjmp(std::exchange(started_, true) ? inside_ : start_, 1);
  running_ = outer;
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void Fiber::Suspend() {
  if (_setjmp(running_->inside_) == 0) _longjmp(running_->outside_, 1);
}

}  // namespace ascops::checker
