#include "traps.h"

#include <pthread.h>
#include <ucontext.h>

#include "fiber.h"

namespace ascops::checker {
namespace {

constexpr int kCrashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
constexpr int kInterrupts[] = {SIGINT, SIGALRM, SIGVTALRM};

struct {
  pthread_t thread;
  std::array<Image, 2> images;
  const volatile int* running;
  struct sigaction before[NSIG];
  sigjmp_buf escape;
  Trap trap;
} guard;

struct Registers {
  uintptr_t instruction, frame;
};

Registers RegistersOf([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  return {uintptr_t(context.uc_mcontext.gregs[REG_RIP]),
          uintptr_t(context.uc_mcontext.gregs[REG_RBP])};
#elif defined(__aarch64__)
  return {context.uc_mcontext.pc, context.uc_mcontext.regs[29]};
#else
  return {};
#endif
}

void Protect(int access) {
  for (const Image& image : guard.images) {
    mprotect(reinterpret_cast<void*>(image.code_begin), image.code_bytes, access);
  }
}

void OnCrash(int signal, siginfo_t*, void* context) {
  if (!pthread_equal(pthread_self(), guard.thread) || !Fiber::running()) {
    // Not the kernel's doing.
    sigaction(signal, &guard.before[signal], nullptr);
    raise(signal);
    return;
  }
  if (interrupted) siglongjmp(guard.escape, 1);
  const Registers registers = RegistersOf(*static_cast<ucontext_t*>(context));
  // A stack holds return addresses, each one past its instruction.
  guard.trap = {signal,
                Walk(guard.images[*guard.running], registers.frame, registers.instruction + 1)};
  siglongjmp(guard.escape, 1);
}

void OnInterrupt(int signal, siginfo_t* info, void* context) {
  if (!pthread_equal(pthread_self(), guard.thread)) {
    pthread_kill(guard.thread, signal);
    return;
  }
  const struct sigaction& usual = guard.before[signal];
  if (usual.sa_flags & SA_SIGINFO) {
    usual.sa_sigaction(signal, info, context);
  } else {
    usual.sa_handler(signal);
  }
  // It is safe to jump away only from the kernel's own code, and this may be in the C library or in
  // the runtime. So the kernel's next instruction is made to fault.
  interrupted = 1;
  Protect(PROT_READ);
}

class Handlers {
 public:
  explicit Handlers(bool interruptible) {
    // A handler needs a stack of its own, since the crash may be a full one.
    static const Mapping* const spare = new Mapping(4 * Mapping::kPage, Mapping::kPage);
    const stack_t stack{spare->data(), 0, spare->bytes()};
    sigaltstack(&stack, &stack_before_);
    for (int signal : kCrashes) Install(signal, OnCrash);
    for (int signal : kInterrupts) {
      struct sigaction usual;
      sigaction(signal, nullptr, &usual);
      if (interruptible && usual.sa_handler != SIG_DFL && usual.sa_handler != SIG_IGN) {
        Install(signal, OnInterrupt);
      }
    }
  }

  ~Handlers() {
    while (count_ > 0) {
      const int signal = installed_[--count_];
      sigaction(signal, &guard.before[signal], nullptr);
    }
    sigaltstack(&stack_before_, nullptr);
  }

 private:
  void Install(int signal, void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction action{};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(signal, &action, &guard.before[signal]);
    installed_[count_++] = signal;
  }

  stack_t stack_before_;
  int installed_[std::size(kCrashes) + std::size(kInterrupts)];
  int count_ = 0;
};

}  // namespace

Trap RunTrapped(const std::array<Image, 2>& images, const volatile int& running, bool interruptible,
                const std::function<void()>& work) {
  guard.thread = pthread_self();
  guard.images = images;
  guard.running = &running;
  guard.trap = {};
  {
    const Handlers handlers(interruptible);
    if (sigsetjmp(guard.escape, 1) == 0) work();
  }
  if (interrupted) Protect(PROT_READ | PROT_EXEC);
  Fiber::Abandon();
  return guard.trap;
}

}  // namespace ascops::checker
