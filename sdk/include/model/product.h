// What the Matmul object asks of the checker. Its work arrives as basic calls.
#pragma once

#include "model/model.h"

namespace ascops::checker {

class ProductModel {
 public:
  // False on the vector cores of a mixed kernel. A kernel without cube cores is at fault.
  virtual bool OnCube(const char* call) = 0;
  // Findings give this name to the basic calls that follow, until it is null.
  virtual void Name(const char* call) = 0;

  // From here to GiveBack, a vector core's calls are those of the cube core that serves it, and
  // come after its own copies out. Collect makes it wait for those of a ticket, which is never 0.
  virtual void Borrow() = 0;
  virtual uint32_t GiveBack() = 0;
  virtual void Collect(uint32_t ticket) = 0;
  // A vector core's tensor in L1, as its cube core knows it.
  virtual LocalView OfCube(LocalView tensor) = 0;

  virtual int64_t Capacity(TPosition position) = 0;
  // Undefined bytes at an address, beside the kernel's own buffers, until Release.
  virtual LocalView Lend(TPosition position, int64_t address, int64_t bytes) = 0;
  // The same for an object's tile in L0C, which keeps its value whatever other objects compute.
  virtual LocalView Sums(const void* object, int64_t bytes) = 0;
  virtual void Release() = 0;

  // How far those bytes run past the end of their global buffer.
  virtual int64_t Overrun(const void* address, int64_t bytes) = 0;
  // Undefined bytes of the system's workspace, which last until the launch ends.
  virtual uint8_t* Workspace(int64_t bytes) = 0;

 protected:
  ~ProductModel() = default;
};

}  // namespace ascops::checker
