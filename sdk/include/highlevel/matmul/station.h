// Where an object's work is done: on the core that calls it or, for a client, on its block's cube
// core. A client's operands and results in UB go through the system's workspace.
#pragma once

#include "highlevel/matmul/cube.h"

namespace ascops::highlevel::product {

class Station {
 public:
  explicit Station(const Kind& kind) : plan_{&kind} {}

  // Makes it object number `index` of a REGIST_MATMUL_OBJ, in a ring with the others.
  void Join(int32_t index, Station& first) {
    flag_ = 2 * index, sub_block_ = AscendC::GetSubBlockIdx();
    next_ = index ? first.next_ : this;
    first.next_ = this;
  }

  // With two masters, the cube core runs the kernel's own code too.
  bool Borrows() const { return plan_.kind->client && !plan_.config().enableMixDualMaster; }

 protected:
  // A client's cube core, and a direct object's vector cores, ignore its calls.
  bool Works([[maybe_unused]] const char* call) const {
    if constexpr (checker::kOn) return model().OnCube(call) != Borrows();
    return true;
  }

  // The cpu back end has no tensors at addresses.
  void TakeFrom([[maybe_unused]] TPipe* pipe) {
    if constexpr (!checker::kOn) {
      memory_ = Memory::For(plan_);
      memory_.Divide(plan_, plan_.tiling.isBias, [&](TPosition position, int64_t bytes) {
        if (position == TPosition::A2) return Take<TPosition::A2>(*pipe, bytes);
        if (position == TPosition::B2) return Take<TPosition::B2>(*pipe, bytes);
        if (position == TPosition::C2) return Take<TPosition::C2>(*pipe, bytes);
        if (position == TPosition::CO1) return Take<TPosition::CO1>(*pipe, bytes);
        return Take<TPosition::A1>(*pipe, bytes);
      });
    }
  }

  // The basic calls from here to Leave are the cube core's, and have the kernel's call as their
  // name.
  void Enter([[maybe_unused]] const char* call) {
    if constexpr (checker::kOn) {
      model().Name(call);
      if (Borrows()) model().Borrow();
      memory_ = Memory::For(plan_);
      // Padding may leave room for only one.
      if (2 * memory_.a.bytes > model().Capacity(TPosition::A2)) memory_.a.in_l0 = 1;
      if (2 * memory_.b.bytes > model().Capacity(TPosition::B2)) memory_.b.in_l0 = 1;
      // The kernel's own buffers in L1 grow from its bottom.
      int64_t top = model().Capacity(TPosition::A1) / 512 * 512;
      memory_.Divide(plan_, plan_.bias.IsSet(), [&](TPosition position, int64_t bytes) {
        if (position == TPosition::CO1) return model().Sums(this, bytes);
        const bool in_l1 =
            position == TPosition::A1 || position == TPosition::B1 || position == TPosition::C1;
        return model().Lend(position, in_l1 ? top -= Up(bytes, 64) : 0, bytes);
      });
    }
  }

  void Leave(bool waits) {
    if constexpr (checker::kOn) {
      model().Release();
      if (Borrows()) PipeBarrier<PIPE_ALL>(), ticket_ = model().GiveBack();
      model().Name(nullptr);
      if (waits) Collect(ticket_);
    }
  }

  void Collect([[maybe_unused]] uint32_t ticket) const {
    if constexpr (checker::kOn) {
      if (Borrows() && ticket) model().Collect(ticket);
    }
  }

  // Workspace that is the object's own, for one purpose.
  struct Spare {
    uint8_t* Of([[maybe_unused]] int64_t wanted) {
      if constexpr (checker::kOn) {
        if (wanted > bytes) data = model().Workspace(bytes = Up(Most(wanted, 2 * bytes), 32));
      }
      return data;
    }

    uint8_t* data = nullptr;
    int64_t bytes = 0;
  };

  // Where the cube core finds the first `bytes` of a tensor.
  Given Hand([[maybe_unused]] const char* call, [[maybe_unused]] TPosition position, Given given,
             [[maybe_unused]] int64_t bytes, [[maybe_unused]] Spare& spare) {
    if constexpr (checker::kOn) {
      if (!given.local.data || !Borrows()) return given;
      if (position == TPosition::TSCM) return {nullptr, model().OfCube(given.local)};
      Collect(ticket_);  // An earlier product may still be reading the workspace.
      model().Name(call);
      PipeBarrier<PIPE_MTE3>();
      DataCopyPad(Global<uint8_t>(spare.Of(bytes)), Local<uint8_t>(given.local),
                  DataCopyExtParams(1, bytes, 0, 0, 0));
      model().Name(nullptr);
      return {spare.data};
    }
    return given;
  }

  // Copies m x n of C from the target to UB, where it has the same layout, at that offset.
  void Deliver([[maybe_unused]] const char* call, const LocalView& ub, const Target& c,
               int64_t offset, int64_t m, int64_t n) const {
    const int64_t bytes = plan_.kind->c.bytes;
    const bool in_strips = c.format == CubeFormat::NZ,
               padded = plan_.kind->c.format == CubeFormat::ND_ALIGN;
    int64_t rows = in_strips ? Parts(n, c.width) : m;
    int64_t length = in_strips ? m * c.width * bytes : Up(n * bytes, padded ? 32 : 1);
    const int64_t pitch = c.pitch * (in_strips ? c.width : 1) * bytes;
    if (pitch == length || rows == 1) length *= rows, rows = 1;
    CheckReach(call, "C", {nullptr, ub}, m, n, offset * bytes + (rows - 1) * pitch + length);
    ExpectUse(rows == 1 || pitch % 32 == 0, call, "the rows of a C in UB must be 32-byte aligned",
              "give C the format ND_ALIGN");
    if constexpr (checker::kOn) {
      model().Name(call);
      Order<HardEvent::V_MTE2>();
      PipeBarrier<PIPE_MTE2>();
      const int64_t gap = rows == 1 ? 0 : pitch - length;
      DataCopyPad(Local<uint8_t>(ub, offset * bytes), Global<uint8_t>(c.data + offset * bytes),
                  DataCopyExtParams(rows, length, gap, gap / 32, 0),
                  DataCopyPadExtParams<uint8_t>());
      model().Name(nullptr);
    }
  }

  // The documents ask for End before another object computes.
  void Occupy([[maybe_unused]] const char* call, [[maybe_unused]] bool synchronous) {
    if constexpr (checker::kOn) {
      if (!next_ || next_ == this) return;
      for (Station* other = next_; other != this; other = other->next_) {
        Expect(!other->busy_at_,
               {Grade::kWarning, "matmul", call, "another Matmul object still holds the cube",
                "call its End before this one computes", other->busy_at_});
        other->busy_at_ = 0;
      }
      const MatmulConfig& config = plan_.config();
      const bool shares = config.isA2B2Shared || config.isCO1Shared;
      busy_at_ = synchronous && config.enableEnd && !shares ? checker::model().Mark(call) : 0;
    }
  }

  Plan plan_;
  Memory memory_ = {};
  uint32_t ticket_ = 0;  // Stands for all that the cube core has been asked so far.
  uint32_t busy_at_ = 0;
  int32_t flag_ = 0;  // The first of its two cross-core flags.
  uint8_t sub_block_ = 0;
  Station* next_ = nullptr;

 private:
  template <TPosition position>
  static LocalView Take(TPipe& pipe, int64_t bytes) {
    TBuf<position> buffer;
    pipe.InitBuffer(buffer, bytes);
    return buffer.template Get<uint8_t>().View();
  }
};

}  // namespace ascops::highlevel::product
