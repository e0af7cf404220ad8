#include "pool.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "float_mode.h"
#include "ub.h"

namespace pool {
namespace {

constexpr int kMostThreads = 64;

// Long enough to bridge back-to-back calls, short enough to leave the CPU to other work.
constexpr std::chrono::microseconds kSpin{100};

void Pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

template <typename Condition>
bool SpinUntil(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + kSpin;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    Pause();
  }
  return true;
}

// Each thread starts on its own run of cores, which keeps its data in its cache from call to call,
// and then helps with the others'. So a late thread delays nobody.
class Job {
 public:
  Job(const Launch& launch, int threads) : launch_(launch), threads_(threads) {
    for (int i = 0; i < threads; ++i) {
      shares_[i].next.store(launch.cores * i / threads, std::memory_order_relaxed);
      shares_[i].end = launch.cores * (i + 1) / threads;
    }
  }

  // In the caller's floating-point mode, so that a result does not depend on who computes it.
  void Work(int thread) {
    Ub* const ub = thread < threads_ ? Ub::Of(launch_.ub_bytes, launch_.cube) : nullptr;
    if (!ub) return;
    const uint64_t own_mode = FloatMode();
    SetFloatMode(mode_);
    const Outcome outcome = ub->Guard([&] { TakeCores(thread, ub->Data()); });
    if (outcome.end != Outcome::kDone && !stopped_.exchange(true)) outcome_ = outcome;
    SetFloatMode(own_mode);
  }

  Outcome Result() const { return outcome_; }

 private:
  struct alignas(64) Share {
    std::atomic<int64_t> next;
    int64_t end;
  };

  void TakeCores(int thread, void* ub) {
    for (int i = 0; i < threads_; ++i) {
      Share& share = shares_[(thread + i) % threads_];
      for (int64_t core; (core = share.next++) < share.end;) {
        launch_.kernel(launch_.buffers, launch_.tiling, core, launch_.cores, ub);
      }
    }
  }

  const Launch launch_;
  const int threads_;
  const uint64_t mode_ = FloatMode();
  std::atomic<bool> stopped_{false};
  Outcome outcome_{Outcome::kDone};
  Share shares_[kMostThreads];
};

class Workers {
 public:
  void Run(Job& job, int threads) {
    // A second caller has a thread of its own already, and the CPUs are taken: it works alone.
    std::unique_lock<std::mutex> turn(turn_, std::try_to_lock);
    if (!turn) return job.Work(0);
    Grow(threads - 1);
    job_ = &job;
    ++generation_;
    if (sleeping_ > 0) {
      std::lock_guard<std::mutex> lock(bed_);
      wake_.notify_all();
    }
    job.Work(0);
    job_ = nullptr;
    while (!SpinUntil([&] { return working_ == 0; })) std::this_thread::yield();
  }

 private:
  struct Seat {
    Workers* workers;
    int thread;
    uint64_t seen;
  };

  static void* Begin(void* given) {
    const Seat& seat = *static_cast<Seat*>(given);
    seat.workers->Serve(seat.thread, seat.seen);
    return nullptr;
  }

  void Grow(int wanted) {
    if (started_ >= wanted) return;
    sigset_t all, before;  // Signals belong to the interpreter's threads.
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; started_ < wanted; ++started_) {
      Seat& seat = seats_[started_] = {this, started_ + 1, generation_};
      pthread_t thread;
      if (pthread_create(&thread, nullptr, Begin, &seat) != 0) break;  // The others share the work.
      pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void Serve(int thread, uint64_t seen) {
    const auto called = [&] { return generation_ != seen; };
    for (;;) {
      if (!SpinUntil(called)) {
        std::unique_lock<std::mutex> lock(bed_);
        ++sleeping_;
        wake_.wait(lock, called);
        --sleeping_;
      }
      seen = generation_;
      ++working_;  // Before the job is read, so that its caller cannot leave in between.
      if (Job* job = job_) job->Work(thread);
      --working_;
    }
  }

  std::mutex turn_;
  int started_ = 0;
  Seat seats_[kMostThreads];
  std::atomic<Job*> job_{nullptr};
  std::atomic<uint64_t> generation_{0};
  std::atomic<int> working_{0};
  std::atomic<int> sleeping_{0};
  std::mutex bed_;
  std::condition_variable wake_;
};

// OpenMP's threads spin for milliseconds after each of PyTorch's operators. Our own would compete
// with them for the same CPUs, so we hand them our work instead.
struct OpenMp {
  void (*parallel)(void (*)(void*), void*, unsigned threads, unsigned flags);
  int (*thread_number)();
};

OpenMp found;
std::atomic<const OpenMp*> openmp{nullptr};

// Unlike OpenMP's own count, it follows torch.set_num_threads in a new thread too.
std::atomic<int (*)()> torch_threads{nullptr};

// Never destroyed: its threads outlive the interpreter.
Workers* workers = [] {
  // A child of fork has none of either pool's threads, and may have inherited a held lock.
  pthread_atfork(nullptr, nullptr, [] {
    workers = new Workers;
    openmp = nullptr;
  });
  return new Workers;
}();

}  // namespace

Outcome Run(const Launch& launch, int threads) {
  Ub* const ub = Ub::Of(launch.ub_bytes, launch.cube);
  if (!ub) return {Outcome::kNoMemory, 0};
  threads = std::min<int64_t>({threads, launch.cores, kMostThreads});
  const int team = threads > 1 ? MostThreads() : 1;
  threads = std::min(threads, team);
  if (threads <= 1) {
    const auto work = [&] {
      for (int64_t core = 0; core < launch.cores; ++core) {
        launch.kernel(launch.buffers, launch.tiling, core, launch.cores, ub->Data());
      }
    };
    return ub->Guard(work);
  }
  Job job(launch, threads);
  if (const OpenMp* shared = openmp) {
    // The whole team, since OpenMP ends the threads that a smaller one leaves out.
    const auto work = [](void* job) { static_cast<Job*>(job)->Work(found.thread_number()); };
    shared->parallel(work, &job, team, 0);
  } else {
    workers->Run(job, threads);
  }
  return job.Result();
}

void FollowTorch(const char* library, bool share) {
  void* const handle = torch_threads ? nullptr : dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  const auto find = [&](auto& function, const char* name) {
    function = reinterpret_cast<std::decay_t<decltype(function)>>(dlsym(handle, name));
    return function != nullptr;
  };
  int (*count)();
  if (!handle || !find(count, "_ZN2at15get_num_threadsEv")) return;  // at::get_num_threads
  torch_threads = count;
  if (share && find(found.parallel, "GOMP_parallel") &&
      find(found.thread_number, "omp_get_thread_num")) {
    openmp = &found;
  }
}

int MostThreads() {
  const auto count = torch_threads.load();
  return count ? count() : kMostThreads;
}

}  // namespace pool
