// The element-wise driver over lists of tensors. `ascops.drivers.elementwise` is its tiling too.
#pragma once

#include "ascops/elementwise.h"
#include "kernel_operator_list_tensor_intf.h"

namespace ascops {

// An absent list has only absent members.
__aicore__ inline GM_ADDR MemberOf(GM_ADDR list, int32_t member) {
  return list ? AscendC::ListTensorDesc(list).GetDataPtr<uint8_t>(member) : nullptr;
}

__aicore__ inline int64_t ElementsOf(GM_ADDR list, int32_t member) {
  uint64_t shape[8];
  AscendC::TensorDesc<uint8_t> desc;
  desc.SetShapeAddr(shape);
  AscendC::ListTensorDesc(list).GetDesc(desc, member);
  int64_t elements = 1;
  for (uint32_t axis = 0; axis < desc.GetDim(); ++axis) elements *= desc.GetShape(axis);
  return elements;
}

// Map for arrays that are lists, with formulas.For(member) as each member's formula.
//
// The cores share the members as if they lay end to end, each padded to whole repeats. So a core
// may get many small ones or a part of a large one, and its part starts on a repeat.
template <typename Formulas, typename... A>
__aicore__ inline void MapLists(const MapTiling& t, const Formulas& formulas, const A&... list) {
  using All = Arrays<A...>;
  static_assert(All::template kLaid<Layout::kElement> == All::kAll,
                "MapLists takes In, Out and InOut");
  static_assert(!All::template At<0>::kOptional, "the first list gives the sizes");
  const All lists{{list.address...}};
  AscendC::TPipe pipe;
  Mapping<decltype(formulas.For(0)), All> mapping(pipe, t, formulas.For(0), lists);
  const Range share = ShareOf(t.elements, kRepeatFloats);
  int64_t start = 0;
  for (int32_t member = 0; start < share.end; ++member) {
    const int64_t elements = ElementsOf(lists.address[0], member);
    const Range part{share.begin > start ? share.begin - start : 0,
                     Lesser(share.end - start, elements)};
    if (part.begin < part.end) {
      mapping.TurnTo(formulas.For(member), All{{MemberOf(list.address, member)...}});
      mapping.Walk(part, t.buffers);
    }
    start += CeilDiv<int64_t>(elements, kRepeatFloats) * kRepeatFloats;
  }
}

}  // namespace ascops
