// The documented calls of a Matmul object, and how a kernel registers its objects.
#pragma once

#include "highlevel/matmul/product.h"

namespace ascops::highlevel::product {

template <typename Type>
constexpr Side SideOf() {
  return {Type::pos,     Type::format, Type::layout, sizeof(typename Type::T),
          Type::isTrans, Type::ibShare};
}

constexpr MatmulApiStaticTiling Constant(const MatmulApiStaticTiling& tiling) { return tiling; }
constexpr MatmulApiStaticTiling Constant(const MatmulConfig& config) {
  MatmulApiStaticTiling tiling;
  tiling.cfg = config;
  return tiling;
}

template <typename T>
constexpr bool kIsFloat =
    Std::is_same_v<T, float> || Std::is_same_v<T, half> || Std::is_same_v<T, bfloat16_t>;

// An object without a bias may name any type for it.
template <typename T, typename Bias>
using BiasFor =
    Std::conditional_t<kIsFloat<T>, Std::conditional_t<kIsFloat<Bias>, Bias, float>, int32_t>;

template <bool client, typename A, typename B, typename C, typename Bias, const auto& config,
          typename Callbacks, Part part>
class Object
    : public Product<typename A::T, BiasFor<typename A::T, typename Bias::T>, typename C::T> {
  using T = typename A::T;
  using BiasT = typename Bias::T;
  using Dst = typename C::T;
  using Base = Product<T, BiasFor<T, BiasT>, Dst>;
  using Base::plan_;

  static_assert(kIsFloat<T> || Std::is_same_v<T, int8_t>,
                "ascops lacks Matmul of 4-bit types and of 8-bit floats");
  static_assert(Std::is_same_v<T, typename B::T>, "Matmul's A and B must have the same type");
  static_assert(C::pos != TPosition::TSCM, "ascops lacks Matmul with C at TSCM");
  static_assert(
      checker::kOn || !client,
      "the cpu back end has no mixed kernels: define ASCENDC_CUBE_ONLY, or use MatmulImpl");
  static_assert(checker::kOn || (kIsFloat<T> && kIsFloat<Dst>),
                "the cpu back end has no Matmul of integers");

  // When both operands are shared, a block's vector cores ask for one product between them.
  static constexpr bool kJoint = client && A::ibShare && B::ibShare;
  static constexpr Kind kKind{SideOf<A>(),
                              SideOf<B>(),
                              SideOf<C>(),
                              SideOf<Bias>(),
                              Constant(config),
                              part,
                              Callbacks::DataCopyOutPtr,
                              Callbacks::CopyA1Ptr,
                              Callbacks::CopyB1Ptr,
                              client};
  static constexpr const MatmulConfig& kConfig = kKind.fixed.cfg;

 public:
  Object() : Base(kKind) {}

  // Null will do for a tiling whose sizes are all constant.
  void Init(const TCubeTiling* tiling, TPipe* pipe = nullptr) { this->Start("Init", tiling, pipe); }
  void Register(const TCubeTiling* tiling, TPipe* pipe) {
    // The other ways take these flags in their own calls.
    if constexpr (client && !kJoint && !kConfig.enableMixDualMaster) {
      checker::sync().ReserveCrossFlags("REGIST_MATMUL_OBJ", this->flag_, this->flag_ + 1);
    }
    if (tiling || kKind.fixed.baseM != -1) this->Start("REGIST_MATMUL_OBJ", tiling, pipe);
  }
  void End() { this->busy_at_ = 0, this->Rewind(); }

  void SetSubBlockIdx(uint8_t index) { this->sub_block_ = index; }
  uint8_t GetSubBlockIdx() const { return this->sub_block_; }

  void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
  void SetOrgShape(int m, int n, int ka, int kb, int c_columns = 0) {
    ExpectEnabled(kConfig.enableSetOrgShape, "SetOrgShape", "enableSetOrgShape");
    plan_.all_m = m, plan_.all_n = n, plan_.all_ka = ka, plan_.all_kb = kb;
    plan_.c_columns = c_columns;
  }
  void SetSingleShape(int m, int n, int k) { Resize(m, n, k); }
  void SetTail(int m = -1, int n = -1, int k = -1) {
    ExpectEnabled(kConfig.enableSetTail, "SetTail", "enableSetTail");
    Resize(m, n, k);
  }
  void SetBatchNum(int32_t a, int32_t b) { plan_.batch_a = a, plan_.batch_b = b; }

#define ASCOPS_SET_TENSOR(Name, Type, operand)                                    \
  void Name(const GlobalTensor<T>& tensor, bool transposed = false) {             \
    Set<Type>(#Name, plan_.operand, {tensor.View().data, {}, transposed}, true);  \
  }                                                                               \
  void Name(const LocalTensor<T>& tensor, bool transposed = false) {              \
    Set<Type>(#Name, plan_.operand, {nullptr, tensor.View(), transposed}, false); \
  }                                                                               \
  template <int unused = 0>                                                       \
  void Name(T) {                                                                  \
    static_assert(unused, "ascops lacks " #Name " of a scalar: fill a tensor");   \
  }
  ASCOPS_SET_TENSOR(SetTensorA, A, a)
  ASCOPS_SET_TENSOR(SetTensorB, B, b)
#undef ASCOPS_SET_TENSOR

  void SetBias(const GlobalTensor<BiasT>& bias) { UseBias({bias.View().data}, true); }
  void SetBias(const LocalTensor<BiasT>& bias) { UseBias({nullptr, bias.View()}, false); }
  void DisableBias() { plan_.bias = {}; }
  void ClearBias() { DisableBias(); }

  void SetQuantScalar(uint64_t scale) { UseScales("SetQuantScalar", {}), plan_.scale = scale; }
  void SetQuantVector(const GlobalTensor<uint64_t>& scales) {
    UseScales("SetQuantVector", {scales.View().data});
  }
  void SetQuantVector(const LocalTensor<uint64_t>& scales) {
    static_assert(!client, "ascops lacks SetQuantVector from L1 for a client: give global memory");
    UseScales("SetQuantVector", {nullptr, scales.View()});
  }

  void SetHF32(bool on = false, int32_t mode = 0) {
    ASCOPS_CHECKED_ONLY("HF32", client);
    ExpectUse(!client || !on, "SetHF32", "SetHF32 is for an object that runs on the cube core",
              "define ASCENDC_CUBE_ONLY");
    plan_.hf32 = on, plan_.hf32_mode = mode;
  }

  void SetUserDefInfo(uint64_t tiling) { plan_.tiling_pointer = tiling; }
  void SetSelfDefineData(uint64_t data) {
    ExpectEnabled(kConfig.enableSetDefineData, "SetSelfDefineData", "enableSetDefineData");
    plan_.data_pointer = data;
  }

  template <typename U>
  void SetWorkspace(const GlobalTensor<U>& space) {
    this->workspace_ = space.View().data;
  }
  // The buffer's own end is the limit.
  template <typename U>
  void SetWorkspace(const U* space, int) {
    this->workspace_ = (uint8_t*)space;
  }
  // Only older chips, which change layouts with vector calls, need such space.
  void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}

  template <bool sync = true>
  bool Iterate(bool adds = false) {
    ExpectMode("Iterate", ITERATE_MODE_NORMAL);
    return sync ? this->Step("Iterate", adds, true) : this->RunAhead("Iterate", adds);
  }
  template <bool sync = true, typename Sum>
  bool Iterate(bool adds, const LocalTensor<Sum>& sums) {
    static_assert(C::pos == TPosition::CO1 && !client,
                  "Iterate takes a tensor when C is at CO1, under ASCENDC_CUBE_ONLY");
    return this->Step("Iterate", adds, true, sums.View());
  }

  template <bool sync = true>
  void GetTensorC(const GlobalTensor<Dst>& c, uint8_t atomic = 0, bool packs = false) {
    ExpectEnabled(kConfig.enableGetTensorC, "GetTensorC", "enableGetTensorC");
    this->TakeTile("GetTensorC", c.View().data, atomic, packs, sync);
  }
  template <bool sync = true>
  void GetTensorC(const LocalTensor<Dst>& c, uint8_t atomic = 0, bool packs = false) {
    ExpectEnabled(kConfig.enableGetTensorC, "GetTensorC", "enableGetTensorC");
    this->TakeTile("GetTensorC", c.View(), atomic, packs, sync);
  }
  template <bool sync = true>
  void GetTensorC(const GlobalTensor<Dst>& c, const LocalTensor<Dst>& copy, uint8_t atomic = 0,
                  bool packs = false) {
    static_assert(sync, "ascops lacks an asynchronous GetTensorC to both global memory and UB");
    GetTensorC(c, atomic, packs), GetTensorC(copy, 0, packs);
  }
  template <bool sync = true>
  GlobalTensor<Dst> GetTensorC(uint8_t = 0, bool = false) {
    return Global<Dst>(this->Works("GetTensorC") ? this->TakeAhead("GetTensorC") : nullptr);
  }
  void AsyncGetTensorC(const LocalTensor<Dst>& c) { GetTensorC<false>(c, 0, true); }
  void WaitGetTensorC() {
    if (this->Works("WaitGetTensorC")) Order<HardEvent::MTE2_V>();
  }

  // With `pretends`, a vector core only keeps step with the other, which shares an operand.
  template <bool sync = true>
  void IterateAll(const GlobalTensor<Dst>& c, uint8_t atomic = 0, bool packs = false,
                  bool is_awaited = false, bool pretends = false) {
    ExpectMode("IterateAll", ITERATE_MODE_ALL);
    const auto work = [&] {
      if (!pretends) this->All("IterateAll", c.View().data, atomic, packs, sync);
    };
    if constexpr (client && kConfig.enableMixDualMaster) {
      WithTwoMasters(work, sync, is_awaited);
    } else if constexpr (kJoint) {
      Jointly(work, sync);
    } else {
      work();
    }
    if (!sync && is_awaited) Promise();
  }
  template <bool sync = true>
  void IterateAll(const LocalTensor<Dst>& c, uint8_t atomic = 0) {
    ExpectMode("IterateAll", ITERATE_MODE_ALL);
    this->All("IterateAll", c.View(), atomic);
  }
  void WaitIterateAll() {
    Redeem("WaitIterateAll", "call IterateAll<false> first, with waitIterateAll true");
  }

  template <bool sync = true, bool is_awaited = false, typename Tensor>
  void IterateBatch(const Tensor& c, uint32_t a, uint32_t b, bool dense, uint32_t stride_a = 0,
                    uint32_t stride_b = 0, uint32_t = 0, bool adds = false, uint8_t atomic = 0) {
    ExpectMode("IterateBatch", ITERATE_MODE_BATCH);
    // An object on the cube core takes enPartialSum and enAtomic where a client takes the batches.
    const Batch batch = client ? Batch{1, a, b, stride_a, stride_b, dense, adds, atomic}
                               : Batch{1,        plan_.batch_a, plan_.batch_b, stride_a,
                                       stride_b, dense,         a != 0,        uint8_t(b)};
    if constexpr (Std::is_same_v<Tensor, GlobalTensor<Dst>>) {
      this->Batches("IterateBatch", batch, c.View().data, {}, sync);
    } else {
      static_assert(Std::is_same_v<Tensor, LocalTensor<Dst>>, "c must be a tensor of C's type");
      this->Batches("IterateBatch", batch, nullptr, c.View(), true);
    }
    if (!sync && is_awaited) Promise();
  }
  template <bool sync = true, bool is_awaited = false>
  void IterateNBatch(uint32_t loops, uint32_t a, uint32_t b, bool dense, uint32_t stride_a = 0,
                     uint32_t stride_b = 0, uint32_t = 0) {
    ExpectMode("IterateNBatch", ITERATE_MODE_N_BATCH);
    ExpectEnabled(kConfig.isNBatch, "IterateNBatch", "isNBatch");
    ExpectUse(this->workspace_, "IterateNBatch", "IterateNBatch has nowhere to keep its results",
              "call SetWorkspace first");
    this->Batches("IterateNBatch", {loops, a, b, stride_a, stride_b, dense, false, 0},
                  this->workspace_, {}, sync);
    if (!sync && is_awaited) Promise();
  }
  void WaitIterateBatch() {
    Redeem("WaitIterateBatch",
           "call IterateBatch<false, true> or IterateNBatch<false, true> first");
  }

  // The results of IterateNBatch's next loop.
  template <bool sync = true>
  GlobalTensor<Dst> GetBatchTensorC(uint32_t a, uint32_t b, bool = false) {
    this->Collect(this->ticket_);
    const GlobalTensor<Dst> results = Global<Dst>(this->workspace_)[this->taken_];
    this->taken_ += Most(a, b) * plan_.Packed({0, 0, plan_.m, plan_.n});
    return results;
  }
  template <bool sync = true>
  void GetBatchTensorC(const LocalTensor<Dst>& c, uint32_t a, uint32_t b, bool = false) {
    if (!this->Works("GetBatchTensorC")) return;
    const int64_t rows = Most(a, b) * plan_.m;
    const Target all = plan_.Aim(GetBatchTensorC(a, b).View().data, rows, plan_.n);
    this->Deliver("GetBatchTensorC", c.View(), all, 0, rows, plan_.n);
    Order<HardEvent::MTE2_S>();
  }
  template <bool sync = true, typename... Argument>
  auto GetBatchC(const Argument&... arguments) {
    return GetBatchTensorC<sync>(arguments...);
  }

 private:
  void Resize(int m, int n, int k) {
    if (m != -1) plan_.m = m;
    if (n != -1) plan_.n = n;
    if (k != -1) plan_.k = k;
    this->Rewind();
  }

  template <typename Type>
  void Set(const char* call, Given& operand, const Given& given, bool is_global) {
    ExpectUse(is_global == (Type::pos == TPosition::GM), call,
              "the tensor does not lie where its MatmulType says",
              "give a GlobalTensor for GM, and a LocalTensor for VECOUT or TSCM");
    ExpectUse(Type::pos != TPosition::VECOUT || client, call,
              "an object that runs on the cube core cannot read UB",
              "pass the operand through global memory or TSCM");
    ExpectUse(!given.transposed || Type::isTrans, call,
              "the operand is transposed, and its MatmulType does not allow that",
              "set the MatmulType's isTrans");
    operand = given;
    this->Rewind();
  }

  void UseBias(const Given& bias, bool is_global) {
    static_assert(Std::is_same_v<BiasT, BiasFor<T, BiasT>>,
                  "a bias must be int32_t for int8_t operands, and else a floating-point type");
    ExpectEnabled(kConfig.enableSetBias, "SetBias", "enableSetBias");
    ExpectUse(plan_.tiling.isBias, "SetBias",
              "the tiling's isBias is 0, so it has no room for a bias",
              "call EnableBias(true) before GetTiling");
    Set<Bias>("SetBias", plan_.bias, bias, is_global);
  }

  void UseScales(const char* call, const Given& scales) {
    ASCOPS_CHECKED_ONLY("quantisation in Matmul", client);
    ExpectEnabled(kConfig.enableQuantVector, call, "enableQuantVector");
    plan_.scales = scales, plan_.has_scale = !scales.IsSet();
  }

  static void ExpectMode(const char* call, IterateMode mode) {
    ExpectEnabled(kConfig.iterateMode & mode, call, "iterateMode");
  }

  // The cube core computes when its vector cores have got this far, and then tells them.
  template <typename Work>
  void WithTwoMasters(Work work, bool sync, bool is_awaited) {
    const bool on_cube = model().OnCube("IterateAll");
    on_cube ? CrossCoreWaitFlag<2>(this->flag_) : CrossCoreSetFlag<2, PIPE_MTE3>(this->flag_);
    work();
    if (on_cube && (sync || is_awaited)) CrossCoreSetFlag<2, PIPE_FIX>(this->flag_ + 1);
    if (!on_cube && sync) CrossCoreWaitFlag<2>(this->flag_ + 1);
  }

  // The first vector core asks, once both have got this far.
  template <typename Work>
  void Jointly(Work work, bool sync) {
    if (!this->Works("IterateAll")) return;
    if (GetSubBlockNum() == 1) return work();
    CrossCoreSetFlag<1, PIPE_MTE3>(this->flag_), CrossCoreWaitFlag<1>(this->flag_);
    if (AscendC::GetSubBlockIdx() == 0) work();
    CrossCoreSetFlag<1, PIPE_MTE3>(this->flag_ + 1), CrossCoreWaitFlag<1>(this->flag_ + 1);
    this->Enter("IterateAll"), this->Leave(sync);
  }

  // Waits take the asynchronous calls in order. The oldest of too many waits for a later one.
  void Promise() { tickets_[promised_++ % kTickets] = this->ticket_; }
  void Redeem(const char* call, const char* fix) {
    if constexpr (client) {
      if (model().OnCube(call)) return;
      Expect(redeemed_ < promised_, {Grade::kStop, "hang", call, "%s waits for no product", fix},
             call);
      this->Collect(tickets_[redeemed_++ % kTickets]);
      if constexpr (kConfig.enableMixDualMaster) CrossCoreWaitFlag<2>(this->flag_ + 1);
    }
  }

  static constexpr uint32_t kTickets = 16;
  uint32_t tickets_[kTickets] = {};
  uint32_t promised_ = 0, redeemed_ = 0;
};

// Objects and their tilings take turns. A lone object may come without.
template <typename Next, typename... Rest>
inline void Enrol(int32_t index, Station& first, TPipe* pipe, Next& object,
                  const TCubeTiling* tiling = nullptr, Rest&&... rest) {
  static_assert(sizeof...(rest) <= 6, "a kernel has at most four Matmul objects");
  object.Join(index, first);
  object.Register(tiling, pipe);
  if constexpr (sizeof...(rest) > 0) Enrol(index + 1, first, pipe, rest...);
}

// The checker tells a kernel's kind of cores by these two names.
template <typename First, typename... Rest>
inline void ascops_matmul_direct(TPipe* pipe, First& first, Rest&&... rest) {
  Enrol(0, first, pipe, first, rest...);
}

// True on a cube core that has served its vector cores to their end.
template <typename First, typename... Rest>
inline bool ascops_matmul_clients(TPipe* pipe, First& first, Rest&&... rest) {
  ASCOPS_CHECKED_ONLY("mixed kernels: define ASCENDC_CUBE_ONLY", sizeof(First));
  Enrol(0, first, pipe, first, rest...);
  constexpr const char* kCall = "REGIST_MATMUL_OBJ";
  if (!first.Borrows()) return false;
  if (!model().OnCube(kCall)) return false;
  checker::sync().AwaitVectorCores(kCall);
  return true;
}

}  // namespace ascops::highlevel::product

namespace AscendC {

#define ASCOPS_FORM(Name, client)                                                                  \
  template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM,  \
            typename Callbacks = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>     \
  class Name : public ascops::highlevel::product::Object<client, A, B, C, Bias, config, Callbacks, \
                                                         MATMUL_POLICY<config>::kPart> {};
ASCOPS_FORM(MatmulImpl, false)
ASCOPS_FORM(MatmulClient, true)
#undef ASCOPS_FORM

// A queue in L1, for the operands of an object.
template <TPosition source, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<source, TPosition::TSCM, depth, mask>;

}  // namespace AscendC
