// y = x * terms[0] + (bias or terms[1]). `fault` makes the tiling go wrong.
#include "affine_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"

namespace optiling {

static ge::graphStatus Tile(gert::TilingContext* context) {
  const uint32_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  const auto* terms = context->GetAttrs()->GetListFloat(0);
  const std::string fault = context->GetAttrs()->GetStr(1);
  if (terms->GetSize() != kTerms) {
    OP_LOGE(context, "terms has %zu numbers", terms->GetSize());
    return ge::GRAPH_FAILED;
  }
  const uint32_t share = 64 / (fault == "crash" ? total - total % 1000 : 1);
  float values[] = {terms->GetData()[0], terms->GetData()[1]};
  AffineTiling tiling;
  tiling.set_total(total);
  tiling.terms.set_values(values);
  tiling.set_share(share);
  auto* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  context->SetTilingKey(context->GetOptionalInputShape(1) ? 2 : 1);
  context->SetBlockDim((total + (fault == "tail" ? 0 : share - 1)) / share);
  context->GetWorkspaceSizes(1)[0] = 512;
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  const gert::Shape *x = context->GetInputShape(0), *bias = context->GetOptionalInputShape(1);
  if (bias && *bias != *x) {
    OP_LOGE(context, "bias is not like x");
    return ge::GRAPH_FAILED;
  }
  *context->GetOutputShape(0) = *x;
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

class Affine : public OpDef {
 public:
  explicit Affine(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
        .FormatList({ge::FORMAT_ND});
    Input("bias")
        .ParamType(OPTIONAL)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
        .FormatList({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).Follow("x", FollowType::DTYPE).FormatList({ge::FORMAT_ND});
    Attr("terms").AttrType(OPTIONAL).ListFloat({1, 0});
    Attr("fault").AttrType(OPTIONAL).String("");
    SetInferShape(optiling::InferShape);
    AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
  }
};

OP_ADD(Affine);

}  // namespace ops
