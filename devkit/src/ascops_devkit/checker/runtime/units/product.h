// The Matmul object's memory, and a cube core's service to its vector cores.
//
// The service runs on the vector core's own stack, so a finding names the line that asked for it.
#pragma once

#include "model/product.h"
#include "units/unit.h"

namespace ascops::checker {

class Products final : public ProductModel, Unit {
 public:
  using Unit::Unit;

  bool OnCube(const char* name) override;
  void Name(const char* name) override { context_.alias = name; }
  void Borrow() override;
  uint32_t GiveBack() override;
  void Collect(uint32_t ticket) override;
  LocalView OfCube(LocalView tensor) override;
  int64_t Capacity(TPosition position) override;
  LocalView Lend(TPosition position, int64_t address, int64_t bytes) override;
  LocalView Sums(const void* object, int64_t bytes) override;
  void Release() override;
  int64_t Overrun(const void* address, int64_t bytes) override;
  uint8_t* Workspace(int64_t bytes) override;

 private:
  LocalView Add(Local& local, int64_t address, int64_t bytes, TPosition position);

  Core* client_ = nullptr;
  Array array_{};  // The system's workspace, once a client needs it.
  std::unique_ptr<Mapping> mapping_;
  Global* workspace_ = nullptr;
  int64_t workspace_used_ = 0;
  uint32_t workspace_launch_ = 0;
};

}  // namespace ascops::checker
