#include "register/op_impl_registry.h"

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(2);
  *context->GetOutputShape(1) = gert::Shape({-1});
  *context->GetOutputShape(2) = gert::Shape({1});
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(KeepAbove).InferShape(InferShape);
