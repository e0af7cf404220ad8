// opbase's documented shape inference, for the known shapes that a call has.
#pragma once

#include "ascops_host/log.h"

namespace Ops::Base {

inline bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* out) {
  if (a->GetDimNum() < b->GetDimNum()) std::swap(a, b);
  gert::Shape both = *a;
  for (size_t at = 0, skipped = a->GetDimNum() - b->GetDimNum(); at < b->GetDimNum(); ++at) {
    int64_t& dim = both[skipped + at];
    if (dim == 1) dim = (*b)[at];
    if ((*b)[at] != 1 && (*b)[at] != dim) return false;
  }
  *out = both;
  return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* out) {
  gert::Shape all;
  for (const gert::Shape* each : shapes) {
    if (!each || !BroadcastShape(&all, each, &all)) return false;
  }
  *out = all;
  return true;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs = 2) {
  std::vector<const gert::Shape*> shapes(inputs);
  for (size_t at = 0; at < inputs; ++at) shapes[at] = context->GetInputShape(at);
  OP_CHECK_IF(!BroadcastShape(shapes, context->GetOutputShape(0)),
              OP_LOGE(context, "the shapes do not broadcast: %s", ToString(shapes).c_str()),
              return ge::GRAPH_FAILED);
  return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputShape(0));
  for (size_t at = 0; at < context->GetComputeNodeOutputNum(); ++at) {
    *context->GetOutputShape(at) = *context->GetInputShape(0);
  }
  return ge::GRAPH_SUCCESS;
}

// The axes are the second input's elements, and the first attribute says whether they are kept.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
  const gert::Tensor* axes = context->GetInputTensor(1);
  OP_CHECK_NULL_WITH_CONTEXT(context, axes);
  OP_CHECK_NULL_WITH_CONTEXT(context, axes->GetAddr());
  const bool* keeps = context->GetAttrs()->GetBool(0);
  OP_CHECK_NULL_WITH_CONTEXT(context, keeps);
  const gert::Shape& in = *context->GetInputShape(0);
  const int64_t rank = in.GetDimNum();
  const bool wide = axes->GetDataType() == ge::DT_INT64;
  OP_CHECK_IF(!wide && axes->GetDataType() != ge::DT_INT32,
              OP_LOGE(context, "the axes must be int32 or int64"), return ge::GRAPH_FAILED);
  bool reduced[gert::Shape::kMaxDimNum] = {};
  for (int64_t at = 0; at < axes->GetShapeSize(); ++at) {
    const int64_t axis = wide ? axes->GetData<int64_t>()[at] : axes->GetData<int32_t>()[at];
    OP_CHECK_IF(axis < -rank || axis >= rank,
                OP_LOGE(context, "axis %" PRId64 " is outside %s", axis, ToString(in).c_str()),
                return ge::GRAPH_FAILED);
    reduced[(axis + rank) % rank] = true;
  }
  gert::Shape& out = *context->GetOutputShape(0);
  out.SetScalar();
  for (int64_t at = 0; at < rank; ++at) {
    if (!reduced[at] || *keeps) out.AppendDim(reduced[at] ? 1 : in[at]);
  }
  return ge::GRAPH_SUCCESS;
}

}  // namespace Ops::Base
