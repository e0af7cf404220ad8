// TPipe, TBuf and queues.
#pragma once

#include "units/unit.h"

namespace ascops::checker {

class Buffers final : public BufferModel, Unit {
 public:
  using Unit::Unit;

  void OpenPipe() override;
  void ResetPipe() override;
  void ClosePipe() override;
  uint32_t InitPool(TPosition position, uint32_t bytes, int32_t most_buffers, uint32_t parent,
                    uint32_t shared) override;
  void ResetPool(uint32_t pool) override;
  LocalView InitBuffer(TPosition position, uint32_t bytes, uint32_t pool) override;
  LocalView PlaceTensor(TPosition position, int64_t address, int64_t bytes) override;
  LocalView Part(LocalView buffer, int64_t offset, int64_t bytes) override;
  TPosition PositionOf(LocalView tensor) override;
  void Forget(LocalView tensor) override;
  uint32_t KeepShape(const void* shape, uint32_t bytes) override;
  void ReadShape(uint32_t handle, void* shape) override;
  uint32_t InitQueue(TPosition from, TPosition to, int32_t depth, int64_t buffers, uint32_t bytes,
                     uint32_t pool) override;
  LocalView AllocTensor(uint32_t queue) override;
  void EnQue(uint32_t queue, LocalView tensor, TPosition from, TPosition to) override;
  LocalView DeQue(uint32_t queue, LocalView wanted, TPosition from, TPosition to) override;
  void FreeAllEvent(uint32_t queue) override;
  void FreeTensor(uint32_t queue, LocalView tensor) override;

  uint32_t MakeBuffers(Local& local, int64_t count, uint32_t bytes, uint32_t queue);
  void RetireBuffers();

 private:
  friend class HighLevel;  // For PopStackBuffer.

  Local& LocalAt(TPosition position);
  void CheckCount(int64_t more);
  void AddBuffer(Local& local, int64_t offset, int64_t bytes, uint32_t queue);
  void CheckReturned(const Buffer& buffer);

  // pools.cpp
  Pool& PoolOf(uint32_t handle);
  int64_t Cut(Pool& pool, int64_t bytes);
  uint32_t MakePooled(uint32_t pool, int64_t count, uint32_t bytes, uint32_t queue);

  // queues.cpp
  Queue& QueueOf(uint32_t handle);
  Buffer& HeldBuffer(uint32_t queue, LocalView tensor);

  // queue_ids.cpp
  void TakeMutexes(int64_t count);
  void TakeEvent(Buffer& buffer, pipe_t from, pipe_t to);
  void ReleaseEvent(Buffer& buffer);
  void CheckQueueSizes();
  void SetPipeFlags();
  void WaitPipeFlags();

  bool out_of_events_ = false;
  std::map<std::string, uint32_t> shape_handles_;
  std::vector<const std::string*> shapes_;
};

}  // namespace ascops::checker
