// TBufPool. Pools that share bytes share them here too, so one's stage overwrites the other's.
#include "units/buffers.h"

namespace ascops::checker {

Pool& Buffers::PoolOf(uint32_t handle) {
  if (handle > core().pools.size() || core().pools[handle - 1].whole <= core().retired) {
    Fail({"queue",
          Text(call().name, " is given a TBufPool that has no bytes"),
          "call InitBufPool first, and again after the TPipe is reset",
          {Here()}});
  }
  return core().pools[handle - 1];
}

// Returns where those bytes begin.
int64_t Buffers::Cut(Pool& pool, int64_t bytes) {
  if (pool.used + bytes > pool.bytes) {
    Fail({"ub-exhausted",
          Text("a TBufPool has ", pool.bytes, " bytes: this makes ", pool.used + bytes),
          "make the pool larger, or Reset it first",
          {At(pool.made_at), Here()}});
  }
  return pool.begin + std::exchange(pool.used, pool.used + bytes);
}

uint32_t Buffers::InitPool(TPosition position, uint32_t wanted, int32_t most_buffers,
                           uint32_t parent, uint32_t shared) {
  Begin("InitBufPool");
  Local& local = LocalAt(position);
  Pool pool{0, 0, WholeBlocks(wanted), most_buffers, Here().site};
  if (parent) {
    const Pool& outer = PoolOf(parent);
    const int64_t room = outer.most_buffers - (shared ? 0 : outer.count);
    // The documents forbid it, but nothing goes wrong until the buffers are made.
    if (most_buffers > room) {
      Warn({"ub-exhausted",
            Text("a TBufPool of ", most_buffers, " buffers is cut from one that has room for ",
                 room),
            "raise the outer pool's bufIDSize, or lower the inner one's",
            {At(outer.made_at), Here()}});
    }
  }
  if (shared) {
    const Pool& twin = PoolOf(shared);
    pool.whole = twin.whole, pool.begin = twin.begin;
    if (pool.bytes > twin.bytes) {
      Fail({"ub-exhausted",
            Text("a TBufPool of ", pool.bytes, " bytes is to share one of ", twin.bytes),
            "make the larger pool first",
            {At(twin.made_at), Here()}});
    }
    pool.bytes = twin.bytes;
  } else if (parent) {
    pool.whole = PoolOf(parent).whole, pool.begin = Cut(PoolOf(parent), pool.bytes);
  } else {
    pool.whole = MakeBuffers(local, 1, wanted, 0);
    core().buffers.back().name = "a TBufPool";
  }
  core().pools.push_back(pool);
  return core().pools.size();
}

uint32_t Buffers::MakePooled(uint32_t handle, int64_t count, uint32_t wanted, uint32_t queue) {
  Pool& pool = PoolOf(handle);
  // The first buffer after a Reset lays the pool out anew.
  if (pool.count == 0) pool.buffers.clear();
  if ((pool.count += count) > pool.most_buffers) {
    Report({"ub-exhausted",
            Text("a TBufPool may have ", pool.most_buffers, " buffers: this makes ", pool.count),
            "raise its bufIDSize, to at most 16",
            {At(pool.made_at), Here()}});
  }
  const int64_t bytes = WholeBlocks(wanted), begin = Cut(pool, count * bytes);
  const Buffer& whole = core().buffers[pool.whole - 1];
  const auto state = queue ? Buffer::State::kFree : Buffer::State::kScratch;
  for (int64_t at = begin, i = 0; i < count; ++i, at += bytes) {
    core().buffers.push_back({whole.local, whole.data + at, whole.offset + at, bytes, queue,
                              Here().site, state, Here().site});
    pool.buffers.push_back(core().buffers.size());
  }
  return core().buffers.size() - count + 1;
}

// Its buffers stay, but not what they hold. Whatever uses their bytes next comes after their
// queues' work.
void Buffers::ResetPool(uint32_t handle) {
  Begin("TBufPool::Reset");
  Pool& pool = PoolOf(handle);
  for (const uint32_t each : pool.buffers) {
    Buffer& buffer = core().buffers[each - 1];
    CheckReturned(buffer);
    memory_.Blank(buffer, buffer.local == &core().ub()
                              ? "UB that was not written since its TBufPool was reset"
                              : "bytes that were not written since their TBufPool was reset");
    if (!buffer.queue) continue;
    core().queues[buffer.queue - 1].frees_events = true;
    ReleaseEvent(buffer);
    order_.Await(PIPE_S, buffer.flag);
    auto& mutexes = core().mutexes;
    Mutex* const own = std::find_if(mutexes, mutexes + kMutexIds, [&](const Mutex& mutex) {
      return mutex.queue_at == buffer.made_at;
    });
    if (own != mutexes + kMutexIds) own->queue_at = 0, own->taken = false;
  }
  pool.used = pool.count = 0;
}

}  // namespace ascops::checker
