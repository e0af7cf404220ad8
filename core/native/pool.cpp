#include "pool.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>

namespace pool {
namespace {

constexpr int kMostThreads = 64;

// Long enough to bridge back-to-back calls, short enough to leave the CPU to other work.
constexpr std::chrono::microseconds kSpin{100};

// The headers round each of up to 64 buffers up to 256 bytes, and leave a cache line between them.
constexpr size_t kUbSlack = 64 * (256 + 64);

// This thread's UB, or null. It starts as zeros: stray subnormals would slow tails down.
void* Ub(size_t bytes) {
  thread_local std::unique_ptr<void, void (*)(void*)> ub(nullptr, std::free);
  thread_local size_t capacity = 0;
  bytes = (bytes + kUbSlack + 4095) / 4096 * 4096;
  if (bytes > capacity) {
    ub.reset(std::aligned_alloc(4096, bytes));
    capacity = ub ? bytes : 0;
    if (ub) std::memset(ub.get(), 0, bytes);
  }
  return ub.get();
}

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

  void Work(int thread) {
    void* const ub = thread < threads_ ? Ub(launch_.ub_bytes) : nullptr;
    for (int i = 0; ub && i < threads_; ++i) {
      Share& share = shares_[(thread + i) % threads_];
      for (int64_t core; (core = share.next++) < share.end;) {
        launch_.kernel(launch_.buffers, launch_.tiling, core, launch_.cores, ub);
      }
    }
  }

 private:
  struct alignas(64) Share {
    std::atomic<int64_t> next;
    int64_t end;
  };

  const Launch launch_;
  const int threads_;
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
  void Grow(int wanted) {
    if (started_ >= wanted) return;
    sigset_t all, before;  // Signals belong to the interpreter's threads.
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
      for (; started_ < wanted; ++started_) {
        std::thread(&Workers::Serve, this, started_ + 1, generation_.load()).detach();
      }
    } catch (const std::exception&) {  // The threads that exist share the work.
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
  int (*max_threads)();
  int (*thread_number)();
};

OpenMp found;
std::atomic<const OpenMp*> openmp{nullptr};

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

bool Run(const Launch& launch, int threads) {
  void* const ub = Ub(launch.ub_bytes);
  if (!ub) return false;
  threads = std::min<int64_t>({threads, launch.cores, kMostThreads});
  if (threads <= 1) {
    for (int64_t core = 0; core < launch.cores; ++core) {
      launch.kernel(launch.buffers, launch.tiling, core, launch.cores, ub);
    }
    return true;
  }
  const OpenMp* shared = openmp;
  const int team = shared ? shared->max_threads() : 1;
  Job job(launch, team > 1 ? std::min(threads, team) : threads);
  if (team > 1) {
    // The whole team, since OpenMP ends the threads that a smaller one leaves out.
    const auto work = [](void* job) { static_cast<Job*>(job)->Work(found.thread_number()); };
    shared->parallel(work, &job, team, 0);
  } else {
    workers->Run(job, threads);
  }
  return true;
}

bool ShareThreadsOf(const char* library) {
  if (openmp) return true;
  void* const handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  const auto find = [&](auto& function, const char* name) {
    function = reinterpret_cast<std::decay_t<decltype(function)>>(dlsym(handle, name));
    return function != nullptr;
  };
  if (handle && find(found.parallel, "GOMP_parallel") &&
      find(found.max_threads, "omp_get_max_threads") &&
      find(found.thread_number, "omp_get_thread_num")) {
    openmp = &found;
  }
  return openmp != nullptr;
}

}  // namespace pool
