// Cube cores, alone and with vector cores. The tiling key picks the type of task. Cases and their
// comments are as in rig.h; `other` marks the line of the other core.
#include "ascops/kernel.h"

using namespace AscendC;
using ascops::Order;

constexpr int32_t kSide = 16, kTile = kSide * kSide, kHalfTile = kTile / 2;
constexpr bool kCube = g_coreType == AIC;
constexpr FixpipeConfig kToUb{CO2Layout::ROW_MAJOR, true};

template <TPosition position>
using Queue = TQue<position, 1>;

struct Rig {
  template <TPosition position, typename T = half>
  LocalTensor<T> Blank(int32_t count = kTile) {
    TBuf<position> buffer;
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.template Get<T>();
  }

  LocalTensor<float> Ub() { return Blank<TPosition::VECCALC, float>(); }

  // A matrix of ones in L1, ready for any pipe.
  LocalTensor<half> Ones() {
    const auto ones = Blank<TPosition::A1>();
    DataCopy(ones, x, kTile);
    PipeBarrier<PIPE_ALL>();
    return ones;
  }

  // The square of that matrix in L0C, ready for any pipe: each element is 16.
  LocalTensor<float> Product(const LocalTensor<half>& l1) {
    const auto a = Blank<TPosition::A2>(), b = Blank<TPosition::B2>();
    const auto c = Blank<TPosition::CO1, float>();
    LoadData(a, l1, one_fractal);
    LoadData(b, l1, one_fractal);
    PipeBarrier<PIPE_ALL>();
    Mmad(c, a, b, square);
    PipeBarrier<PIPE_ALL>();
    return c;
  }

  LocalTensor<float> Product() { return Product(Ones()); }

  // Adds 1 to this vector core's half of a tile, into its half of y's tile.
  void Finish(const LocalTensor<float>& ub) {
    PipeBarrier<PIPE_ALL>();
    Adds(ub, ub, 1.0f, kHalfTile);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y[core * kHalfTile], ub, kHalfTile);
  }

  bool mended;
  GlobalTensor<half> x;
  GlobalTensor<float> y, workspace;
  int32_t core = GetBlockIdx(), sub = GetSubBlockIdx();
  TPipe pipe = {};
  LoadData2DParams one_fractal{0, 1, 1, 0, 0, false, 0};
  MmadParams square{kSide, kSide, kSide, 0, false, true};
  FixpipeParamsV220 rows{kSide, kSide, kSide, kSide, false};
};

void results_taken_past_their_queue(Rig& r) {
  Queue<TPosition::A1> l1;
  Queue<TPosition::A2> left;
  Queue<TPosition::B2> right;
  Queue<TPosition::CO1> sums;
  r.pipe.InitBuffer(l1, 1, 512);
  r.pipe.InitBuffer(left, 1, 512);
  r.pipe.InitBuffer(right, 1, 512);
  r.pipe.InitBuffer(sums, 1, 1024);
  for (int lap = 0; lap < 2; ++lap) {
    auto staged = l1.AllocTensor<half>();
    DataCopy(staged, r.x, kTile);
    l1.EnQue(staged);
    staged = l1.DeQue<half>();
    auto a = left.AllocTensor<half>(), b = right.AllocTensor<half>();
    LoadData(a, staged, r.one_fractal);
    LoadData(b, staged, r.one_fractal);
    l1.FreeTensor(staged);
    left.EnQue(a), right.EnQue(b);
    a = left.DeQue<half>(), b = right.DeQue<half>();
    auto c = sums.AllocTensor<float>();
    Mmad(c, a, b, r.square);  // other
    left.FreeTensor(a), right.FreeTensor(b);
    if (r.mended) sums.EnQue(c), c = sums.DeQue<float>();
    Fixpipe(r.y[lap * kTile], c, r.rows);  // here
    sums.FreeTensor(c);
  }
}

void load_before_its_copy(Rig& r) {
  const auto l1 = r.Blank<TPosition::A1>(), a = r.Blank<TPosition::A2>();
  DataCopy(l1, r.x, kTile);  // other
  if (r.mended) Order<HardEvent::MTE2_MTE1>();
  LoadData(a, l1, r.one_fractal);  // here
}

// Auto-sync would add this on a vector core.
void scalar_read_after_fixpipe(Rig& r) {
  Fixpipe(r.workspace, r.Product(), r.rows);  // other
  if (r.mended) Order<HardEvent::FIX_S>();
  r.y.SetValue(0, r.workspace.GetValue(0));  // here
}

void two_cube_cores_share_a_tile(Rig& r) {
  Fixpipe(r.y[r.mended * r.core * kTile], r.Product(), r.rows);  // other here
}

void l1_never_written(Rig& r) {
  const auto c = r.Product(r.mended ? r.Ones() : r.Blank<TPosition::B1>());
  Fixpipe(r.workspace, c, r.rows);
  PipeBarrier<PIPE_ALL>();
  r.y.SetValue(0, r.workspace.GetValue(0));  // here
}

void more_l0a_than_there_is(Rig& r) {
  Queue<TPosition::A2> left;
  r.pipe.InitBuffer(left, 2, r.mended ? 32768 : 32769);  // here
}

void more_l0c_than_the_910b_has(Rig& r) {
  Queue<TPosition::CO1> sums;
  r.pipe.InitBuffer(sums, r.mended ? 1 : 2, 128 << 10);  // here
}

void buffer_that_misaligns_the_next(Rig& r) {
  r.Blank<TPosition::A2>(r.mended ? kTile : kHalfTile);
  const auto a = r.Blank<TPosition::A2>();
  LoadData(a, r.Ones(), r.one_fractal);  // here
}

void address_past_the_bias_table(Rig& r) {
  const LocalTensor<float> bias(TPosition::C2, r.mended ? 960 : 1024, 16);  // here
}

void copy_past_its_l1_buffer(Rig& r) {
  DataCopy(r.Blank<TPosition::B1>(r.mended ? kTile : kHalfTile), r.x, kTile);  // here
}

void scalar_read_of_l1(Rig& r) {
  const auto ones = r.Ones();
  r.y.SetValue(0, r.mended ? r.x.GetValue(0) : ones.GetValue(0));  // here
}

void id_that_the_pipe_has_set(Rig& r) {
  const auto id = r.mended ? r.pipe.AllocEventID<HardEvent::M_MTE1>() : 0;
  SetFlag<HardEvent::M_MTE1>(id);  // here
  WaitFlag<HardEvent::M_MTE1>(id);
}

void event_between_the_kinds(Rig& r) {
  r.mended ? Order<HardEvent::M_FIX>() : Order<HardEvent::M_V>();  // here
}

void vector_call_on_a_cube_core(Rig& r) {
  if (!r.mended) Duplicate(r.Ub(), 1.0f, kTile);  // here
}

void cube_call_on_a_vector_core(Rig& r) {
  if (!r.mended) DataCopy(r.Blank<TPosition::A1>(), r.x, kTile);  // here
}

// Both sides make every call here, and each passes over the other's.
void results_read_with_no_flag(Rig& r) {
  const auto ub = r.Ub();
  Fixpipe(r.workspace[r.core * kTile], r.Product(), r.rows);  // other
  if (r.mended) kCube ? CrossCoreSetFlag<2, PIPE_FIX>(3) : CrossCoreWaitFlag(3);
  DataCopy(ub, r.workspace[r.core * kHalfTile], kHalfTile);  // here
  r.Finish(ub);
}

void flag_on_the_wrong_pipe(Rig& r) {
  const auto ub = r.Ub();
  Fixpipe(r.workspace, r.Product(), r.rows);  // other
  if (kCube) r.mended ? CrossCoreSetFlag<2, PIPE_FIX>(3) : CrossCoreSetFlag<2, PIPE_M>(3);
  if (!kCube) CrossCoreWaitFlag(3);
  DataCopy(ub, r.workspace, kTile);  // here
}

void wait_holds_back_another_pipe(Rig& r) {
  const auto ub = r.Ub();
  Fixpipe(r.workspace, r.Product(), r.rows);  // other
  kCube ? CrossCoreSetFlag<2, PIPE_FIX>(3) : CrossCoreWaitFlag<2, PIPE_V>(3);
  if (r.mended) Order<HardEvent::V_MTE2>();
  DataCopy(ub, r.workspace, kTile);  // here
}

void tile_reused_with_no_answer(Rig& r) {
  const auto ub = r.Ub(), c = r.Product();
  for (int lap = 0; lap < 2; ++lap) {
    Fixpipe(r.workspace, c, r.rows);  // here
    kCube ? CrossCoreSetFlag<2, PIPE_FIX>(3) : CrossCoreWaitFlag(3);
    DataCopy(ub, r.workspace, kTile);  // other
    if (kCube) CrossCoreWaitFlag(4);
    if (!kCube) r.mended ? CrossCoreSetFlag<2, PIPE_MTE2>(4) : CrossCoreSetFlag<2, PIPE_V>(4);
    PipeBarrier<PIPE_ALL>();
  }
}

void results_sent_to_ub_with_no_flag(Rig& r) {
  const auto ub = r.Ub(), c = r.Product();
  FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> halves{kSide, kSide, kSide, kSide};
  halves.dualDstCtl = 1;
  Fixpipe<float, float, kToUb>(ub, c, halves);  // other
  if (r.mended) kCube ? CrossCoreSetFlag<2, PIPE_FIX>(0) : CrossCoreWaitFlag(0);
  DataCopy(r.y[r.core * kHalfTile], ub, kHalfTile);  // here
}

void l1_filled_from_ub_with_no_flag(Rig& r) {
  const auto ub = r.Blank<TPosition::VECCALC>(), l1 = r.Blank<TPosition::A1>();
  Duplicate(ub, half(2), kHalfTile);
  PipeBarrier<PIPE_ALL>();
  DataCopy(l1[r.sub * kHalfTile], ub, kHalfTile);  // other
  if (!kCube) r.mended ? CrossCoreSetFlag<4, PIPE_MTE3>(1) : CrossCoreSetFlag<4, PIPE_V>(1);
  if (kCube) CrossCoreWaitFlag<4>(1), CrossCoreWaitFlag<4>(17);
  Fixpipe(r.y, r.Product(l1), r.rows);  // here
}

// The order must pass from a cube core, through its vector cores' barrier, to another block's.
void barrier_without_the_cube_cores(Rig& r) {
  const auto ub = r.Ub();
  Fixpipe(r.workspace[r.core * kTile], r.Product(), r.rows);  // other
  if (r.mended) kCube ? CrossCoreSetFlag<2, PIPE_FIX>(3) : CrossCoreWaitFlag(3);
  SyncAll();
  DataCopy(ub, r.workspace[(3 - r.core) * kHalfTile], kHalfTile);  // here
  r.Finish(ub);
}

void cube_cores_leave_the_barrier_out(Rig& r) {
  const auto ub = r.Ub();
  Fixpipe(r.workspace[r.core * kTile], r.Product(), r.rows);
  if (!kCube || r.mended) SyncAll<false>();  // here
  DataCopy(ub, r.workspace[(3 - r.core) * kHalfTile], kHalfTile);
  r.Finish(ub);
}

void barrier_for_cube_cores_that_are_not_there(Rig& r) {
  r.mended ? SyncAll() : SyncAll<false>();  // here
}

void each_waits_for_the_other(Rig& r) {
  if (kCube) {
    if (r.mended) CrossCoreSetFlag<2, PIPE_FIX>(1);
    CrossCoreWaitFlag(2);  // other
    if (!r.mended) CrossCoreSetFlag<2, PIPE_FIX>(1);
  } else {
    CrossCoreWaitFlag(1);  // here
    CrossCoreSetFlag<2, PIPE_MTE3>(2);
  }
}

void pipes_that_wait_for_each_other(Rig& r) {
  if (kCube && r.mended) CrossCoreSetFlag<2, PIPE_FIX>(1);
  if (kCube) CrossCoreWaitFlag<2, PIPE_MTE2>(2);  // other
  if (!kCube) CrossCoreWaitFlag<2, PIPE_V>(1);    // here
  if (!kCube) CrossCoreSetFlag<2, PIPE_MTE3>(2);
}

void wait_for_another_id(Rig& r) {
  if (kCube) CrossCoreSetFlag<2, PIPE_FIX>(5);      // other
  if (!kCube) CrossCoreWaitFlag(r.mended ? 5 : 6);  // here
}

void one_wait_too_many(Rig& r) {
  for (int lap = 0; kCube && lap < 2; ++lap) CrossCoreSetFlag<2, PIPE_FIX>(5);  // other
  for (int lap = 0; !kCube && lap < 3 - r.mended; ++lap) CrossCoreWaitFlag(5);  // here
}

void idle_vector_core_sets_nothing(Rig& r) {
  if (!kCube && (r.sub == 0 || r.mended)) CrossCoreSetFlag<2, PIPE_MTE3>(5);
  if (kCube) CrossCoreWaitFlag(5);  // here
}

void barrier_on_one_side_and_a_flag_on_the_other(Rig& r) {
  if (!kCube && r.mended) CrossCoreSetFlag<2, PIPE_MTE3>(5);
  if (kCube) CrossCoreWaitFlag(5);  // other
  SyncAll<false>();                 // here
}

void second_vector_core_under_the_firsts_id(Rig& r) {
  if (kCube)
    CrossCoreSetFlag<4, PIPE_FIX>(2), CrossCoreSetFlag<4, PIPE_FIX>(r.mended ? 18 : 2);  // other
  if (!kCube) CrossCoreWaitFlag<4, PIPE_V>(2);                                           // here
}

void cube_core_left_out_of_mode_0(Rig& r) {
  if (r.core == 2 && !r.mended) return;
  CrossCoreSetFlag<0, PIPE_FIX>(0);
  CrossCoreWaitFlag(0);  // here
}

void mode_0_with_more_blocks_than_cores(Rig& r) {
  if (!r.mended) CrossCoreSetFlag<0, PIPE_MTE3>(0);  // here
}

void flag_in_a_cube_only_task(Rig& r) {
  if (r.mended) return;
  CrossCoreSetFlag<0, PIPE_FIX>(0);  // here
  CrossCoreWaitFlag(0);
}

void halves_exchanged_with_no_flag(Rig& r) {
  if (kCube) return;
  const auto ub = r.Ub();
  Duplicate(ub, float(r.sub), kHalfTile);
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.workspace[r.sub * kHalfTile], ub, kHalfTile);  // other
  r.mended ? CrossCoreSetFlag<1, PIPE_MTE3>(0) : CrossCoreSetFlag<1, PIPE_V>(0);
  CrossCoreWaitFlag(0);
  DataCopy(ub[kHalfTile], r.workspace[(1 - r.sub) * kHalfTile], kHalfTile);  // here
  r.Finish(ub[kHalfTile]);
}

void set_never_waited_for(Rig& r) {
  if (kCube) CrossCoreSetFlag<2, PIPE_FIX>(7);  // here
  if (!kCube && (r.sub == 0 || r.mended)) CrossCoreWaitFlag(7);
}

void set_by_one_vector_core_alone(Rig& r) {
  if (!kCube && r.sub == 1 && !r.mended) CrossCoreSetFlag<2, PIPE_V>(7);  // here
}

void sets_run_ahead_of_the_counter(Rig& r) {
  for (int lap = 1; lap <= 40; ++lap) {
    kCube ? CrossCoreSetFlag<2, PIPE_FIX>(0) : CrossCoreWaitFlag(0);  // here
    if (lap % (r.mended ? 15 : 16) == 0)
      kCube ? CrossCoreWaitFlag(1) : CrossCoreSetFlag<2, PIPE_V>(1);
  }
}

void id_in_two_modes_at_once(Rig& r) {
  const int id = r.mended ? 1 : 0;
  if (kCube) CrossCoreSetFlag<2, PIPE_FIX>(0);  // other
  if (!kCube) CrossCoreSetFlag<1, PIPE_V>(id);  // here
  if (!kCube) CrossCoreWaitFlag(0), CrossCoreWaitFlag(id);
}

void id_of_the_barrier(Rig& r) {
  const int id = r.mended ? 10 : 11;
  kCube ? CrossCoreSetFlag<2, PIPE_FIX>(id) : CrossCoreWaitFlag(id);  // here
  SyncAll<false>();                                                   // other
}

void id_past_15(Rig& r) {
  kCube ? CrossCoreSetFlag<2, PIPE_FIX>(r.mended ? 1 : 17) : CrossCoreWaitFlag(1);  // here
}

void set_on_the_scalar_pipe(Rig& r) {
  if (kCube) r.mended ? CrossCoreSetFlag<2, PIPE_M>(1) : CrossCoreSetFlag<2, PIPE_S>(1);  // here
  if (!kCube) CrossCoreWaitFlag(1);
}

void set_on_a_pipe_of_the_other_kind(Rig& r) {
  if (kCube) r.mended ? CrossCoreSetFlag<2, PIPE_M>(1) : CrossCoreSetFlag<2, PIPE_V>(1);  // here
  if (!kCube) CrossCoreWaitFlag(1);
}

void mode_2_with_no_cube_core(Rig& r) {
  r.mended ? CrossCoreSetFlag<0, PIPE_V>(1) : CrossCoreSetFlag<2, PIPE_V>(1);  // here
  CrossCoreWaitFlag(1);
}

void mode_4_on_the_910b(Rig& r) {
  if (kCube && !r.mended) CrossCoreSetFlag<4, PIPE_FIX>(1);  // here
}

void numbers(Rig& r) {
  const int64_t values[] = {r.core, r.sub, GetTaskRation(), GetBlockNum(), block_idx};
  const auto row = r.y[(kCube ? 16 + r.core : r.core) * 16];
  for (int i = 0; i < 5; ++i) row.SetValue(i, float(values[i]));
#ifdef __DAV_CUBE__
  row.SetValue(5, 1.0f);
#endif
  if ASCEND_IS_AIV
    row.SetValue(5, 2.0f);
}

extern "C" __global__ __aicore__ void run(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, int32_t which,
                                          bool mended) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  KERNEL_TASK_TYPE(1, KERNEL_TYPE_MIX_AIC_1_1);
  KERNEL_TASK_TYPE(2, KERNEL_TYPE_AIC_ONLY);
  KERNEL_TASK_TYPE(3, KERNEL_TYPE_MIX_AIC_1_0);
  KERNEL_TASK_TYPE(4, KERNEL_TYPE_MIX_AIV_1_0);
  constexpr void (*cases[])(Rig&) = {CASES};
  Rig rig{mended, ascops::Global<half>(x), ascops::Global<float>(y),
          ascops::Global<float>(workspace)};
  cases[which](rig);
}
