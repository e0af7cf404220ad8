// Turns a crash, an endless loop or an exit into a last reply, with the calls that led there.
#pragma once

#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace ascops::host {

// Copies of stdin and stdout, which leave those two to the project's code.
int requests, replies;

void Send(const char* text, size_t size) {
  for (ssize_t sent = 0; size > 0; text += sent, size -= sent) {
    if ((sent = write(replies, text, size)) < 0) _exit(1);
  }
}

// 0 stands for an exit.
void Report(int signal) {
  // After this function and the kernel's return from it comes the instruction that was stopped.
  // It is given as if it were a return address, like the others.
  constexpr int kStopped = 2, kMostFrames = 64;
  void* frames[kMostFrames];
  char text[kMostFrames * 24];
  int size = sprintf(text, "{\"signal\":%d,\"frames\":[", signal);
  for (int at = kStopped, count = backtrace(frames, kMostFrames); at < count; ++at) {
    const size_t address = reinterpret_cast<size_t>(frames[at]) + (signal && at == kStopped);
    size += sprintf(text + size, "%s%zu", at == kStopped ? "" : ",", address);
  }
  size += sprintf(text + size, "]}\n");
  Send(text, size);
  _exit(1);
}

// Of CPU time, so that a busy machine does not make a loop seem endless.
void RestartTimer() {
  static const long limit = atol(getenv("ASCOPS_HOST_MICROSECONDS") ?: "0");
  const itimerval timer = {{}, {limit / 1000000, limit % 1000000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

// Before the project's static initialisers, which may crash or print too.
__attribute__((constructor(101))) void SetTraps() {
  requests = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
  replies = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);

  // An endless loop must fill neither the memory nor the disk.
  const rlimit memory = {rlim_t{2} << 30, rlim_t{2} << 30}, file = {16 << 20, 16 << 20};
  const rlimit depth = {8 << 20, 8 << 20};
  setrlimit(RLIMIT_STACK, &depth);
  setrlimit(RLIMIT_DATA, &memory);
  setrlimit(RLIMIT_FSIZE, &file);
  signal(SIGXFSZ, SIG_IGN);

  void* frame;
  backtrace(&frame, 1);  // The first call loads a library, which a handler may not.
  static char stack[1 << 17];
  const stack_t spare = {stack, 0, sizeof stack};
  sigaltstack(&spare, nullptr);
  struct sigaction action = {};
  action.sa_handler = Report;
  action.sa_flags = SA_ONSTACK;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (int each : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF}) {
    sigaction(each, &action, nullptr);
  }
  atexit([] { Report(0); });
  RestartTimer();
}

}  // namespace ascops::host
