// One call of the high-level library, from its contract to its end.
//
// Names: PopStackBuffer
#pragma once

#include "highlevel/configs.h"
#include "highlevel/contracts.h"
#include "highlevel/piece.h"

namespace AscendC {

// All UB above the TPipe's buffers. Nothing reserves it: the next call gives the same bytes.
template <typename T, TPosition position>
inline bool PopStackBuffer(LocalTensor<T>& tensor) {
  ASCOPS_CHECKED_ONLY("PopStackBuffer: use a TBuf", position);
  tensor = LocalTensor<T>(checker::high_level().PopStack(position));
  return tensor.GetSize() > 0;
}

}  // namespace AscendC

namespace ascops::highlevel {

using checker::Argument;
using Temporary = LocalTensor<uint8_t>;

template <typename... T>
constexpr uint32_t kTypes = ((1u << int(checker::kTypeOf<T>)) | ...);

constexpr uint32_t kFloat = kTypes<float>, kFloats = kTypes<half, float>,
                   kReals = kFloats | kTypes<bfloat16_t>, kBool = kTypes<bool>,
                   kUint8 = kTypes<uint8_t>, kInt16 = kTypes<int16_t>, kInt32 = kTypes<int32_t>,
                   kInt64 = kTypes<int64_t>, kBytes = kTypes<int8_t, uint8_t>,
                   kShorts = kTypes<int16_t, uint16_t>, kWords = kTypes<int32_t, uint32_t>,
                   kLongs = kTypes<int64_t, uint64_t>, kIntegers = kBytes | kShorts | kWords,
                   kNumbers = kReals | kIntegers | kLongs, kMiddle = kFloats | kShorts | kWords,
                   kSigned = kFloats | kInt16 | kInt32, kAnyType = UINT32_MAX;

struct Contract {
  const char* row;
  uint32_t on_910b, on_950;
  Need need;
  bool in_place;
  const char* name = row;
};

#define ASCOPS_CONTRACT(Name, on_910b, on_950, need, ...) \
  inline constexpr Contract k##Name{#Name, on_910b, on_950, Need::need, __VA_ARGS__};
ASCOPS_CONTRACTS(ASCOPS_CONTRACT)
#undef ASCOPS_CONTRACT

// A type that no chip takes is a finding of the checker, and only if the call is reached.
template <const Contract& contract, typename T>
constexpr bool Takes() {
  constexpr bool kTaken = (contract.on_910b | contract.on_950) & kTypes<T>;
  static_assert(kTaken || checker::kOn, "this call does not take that type: see docs/highlevel.md");
  return kTaken;
}

// For the forms that are given no temporary space.
inline Temporary Stack() { return Temporary({nullptr, 0, checker::kStackBuffer}); }

template <typename T>
Argument Source(const char* name, const LocalTensor<T>& tensor, int64_t count,
                bool spoilt = false) {
  return {name, spoilt ? Argument::kSpoilt : Argument::kSource, tensor.View(),
          count * int64_t{sizeof(T)}};
}

template <typename T>
Argument Result(const char* name, const LocalTensor<T>& tensor, int64_t count,
                bool in_place = false) {
  return {name, in_place ? Argument::kInPlace : Argument::kResult, tensor.View(),
          count * int64_t{sizeof(T)}};
}

// The chip's __NPU_ARCH__, or 0 on a CPU.
inline int32_t Arch() {
  if constexpr (checker::kOn) return checker::high_level().Arch();
  return 0;
}

inline void RequireWithin([[maybe_unused]] const char* name, [[maybe_unused]] int64_t value,
                          [[maybe_unused]] int64_t least, [[maybe_unused]] int64_t most) {
  if constexpr (checker::kOn) checker::model().Limit(name, value, least, most);
}

template <typename T>
void RequireBlocks([[maybe_unused]] const char* name, [[maybe_unused]] int64_t elements) {
  if constexpr (checker::kOn) {
    if (elements * sizeof(T) % 32 == 0) return;
    checker::Report({checker::Grade::kStop, "parameter", "the call",
                     "%s must be a whole number of 32-byte blocks: it is %d bytes",
                     "pad each row to a multiple of 32 bytes"},
                    name, elements * sizeof(T));
  }
}

// While one lives, basic calls are the library's. The mask and the control bits are as a new core
// has them, and are put back at the end.
template <typename T>
class Call : public Slots {
 public:
  // `elements` sizes the temporary space.
  template <int32_t size>
  Call(const Contract& contract, const Temporary& temporary, int64_t elements,
       const Argument (&arguments)[size]) {
    if constexpr (checker::kOn) {
      const Space space = SpaceFor(contract.need, elements, sizeof(T));
      memory = checker::high_level().Enter(
          {contract.name, checker::kTypeOf<T>, contract.on_910b, contract.on_950, temporary.View(),
           space.least, space.most, arguments, size},
          kCount * kBytes);
    } else {
      memory = {own_, kCount * kBytes};
    }
    if constexpr (engine::kKeepsState) {
      state_ = engine::state;
      engine::ResetMask();
      engine::state.control &= engine::kIeeeFloats;
    }
  }
  ~Call() {
    if constexpr (checker::kOn) checker::high_level().Leave();
    if constexpr (engine::kKeepsState) engine::state = state_;
  }
  Call(const Call&) = delete;

  void Needs950([[maybe_unused]] const char* what) const {
    if constexpr (checker::kOn) checker::high_level().Needs950(what);
  }

 private:
  alignas(checker::kOn ? 8 : 64) uint8_t own_[checker::kOn ? 1 : kCount * kBytes + 64];
  engine::State state_;
};

// A count that a call may leave out, to work on the whole of its source.
class Count {
 public:
  Count() = default;
  template <typename U, typename = decltype(uint32_t(checker::Promoted<U>() * 1))>
  Count(U count) : count_(uint32_t(checker::Amount<uint32_t>(count))) {}

  template <typename First, typename... Rest>
  uint32_t Of(const First& first, const Rest&... rest) const {
    if constexpr (kIsTensor<First>) {
      return count_ < 0 ? first.GetSize() : count_;
    } else if constexpr (sizeof...(rest) > 0) {
      return Of(rest...);
    } else {
      return count_;
    }
  }

 private:
  int64_t count_ = -1;
};

}  // namespace ascops::highlevel
