// What the kernels that test single calls share. Four stretches of UB are filled from `memory`,
// the call that `which` picks works on them, and all four are copied back.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kStretch = 8192;

// conftest.py packs this.
struct Arguments {
  uint64_t bits[2];
  uint64_t scalar;
  int32_t which, type, source_type, form, lanes, repeats, mode, strides[6];
};

enum Form { kCount, kLanes, kBits, kRegisterLanes, kRegisterBits, kCounter, kRegisterCounter };

struct Arena : Arguments {
  template <typename T>
  LocalTensor<T> At(int32_t stretch) const {
    return ub[stretch * kStretch].ReinterpretCast<T>();
  }

  template <typename T>
  T Scalar() const {
    return *reinterpret_cast<const T*>(&scalar);
  }

  // One pair of block and repeat strides for each operand.
  UnaryRepeatParams Unary() const { return {strides[0], strides[2], strides[1], strides[3]}; }
  BinaryRepeatParams Binary() const {
    return {strides[0], strides[2], strides[4], strides[1], strides[3], strides[5]};
  }

#if defined(ASCOPS_CHECKED) || defined(ASCOPS_VECTOR_STATE)
  // Sets the mask register as the form asks.
  void Prepare() const {
    if (form >= kCounter) SetMaskCount();
    if (form == kRegisterLanes) SetVectorMask<half>(lanes);
    if (form == kRegisterBits) SetVectorMask<half>(bits[1], bits[0]);
    if (form == kRegisterCounter) SetVectorMask<half, MaskMode::COUNTER>(lanes);
  }
#endif

  LocalTensor<uint8_t> ub;
  GlobalTensor<uint8_t> global;
};

// Makes the repeat form's call with the mask of r.form. `own` and `shared` name the function that
// sets the mask and the one that does not. `before` and `after` are arguments, in parentheses.
#define BARE(...) __VA_ARGS__
#define MASKED(own, shared, before, after)                  \
  if (r.form == kLanes || r.form == kCounter) {             \
    BARE own(BARE before, r.lanes, BARE after);             \
  } else if (r.form == kBits) {                             \
    BARE own(BARE before, r.bits, BARE after);              \
  } else {                                                  \
    BARE shared(BARE before, MASK_PLACEHOLDER, BARE after); \
  }

// Calls visit with a zero of the type whose place in checker::Type is `type`.
template <typename... T, typename Visit>
void Among(int32_t type, Visit visit) {
  ((int32_t(checker::kTypeOf<T>) == type ? visit(T()) : void()), ...);
}

// A file has a CALL for each name; the test defines ID_name as its number.
#define CALL(name) if (r.which == ID_##name)

void Run(Arena& r);

extern "C" __global__ __aicore__ void run(GM_ADDR memory, Arguments arguments) {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 4 * kStretch);
  GlobalTensor<uint8_t> global;
  global.SetGlobalBuffer(memory);
  Arena arena{arguments, buffer.Get<uint8_t>(), global};
  DataCopy(arena.ub, global, 4 * kStretch);
  PipeBarrier<PIPE_ALL>();
#ifdef ASCOPS_CHECKED
  const int64_t saturation = GetCtrlSpr<48, 48>();
  arena.Prepare();
  Run(arena);
  InitSocState();
  SetCtrlSpr<48, 48>(saturation);
#elif defined(ASCOPS_VECTOR_STATE)
  arena.Prepare();
  Run(arena);
#else
  Run(arena);
#endif
  PipeBarrier<PIPE_ALL>();
  DataCopy(global, arena.ub, 4 * kStretch);
}

#ifndef ASCOPS_CHECKED
extern "C" void launch(uint8_t* memory, const Arguments* arguments) {
  alignas(64) static uint8_t ub[5 * kStretch];
  ascops::engine::core = {0, 1, ub, nullptr};
  ascops::engine::StartCore();
  run(memory, *arguments);
}
#endif
