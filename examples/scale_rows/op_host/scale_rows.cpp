// ScaleRows: its definition, inference and tiling.
#include <algorithm>

#include "../op_kernel/scale_rows_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

constexpr uint32_t kTile = 4096;

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& weight = context->GetInputShape(1)->GetStorageShape();
  const int64_t columns = x.GetDimNum() == 0 ? 0 : x.GetDim(x.GetDimNum() - 1);
  if (columns == 0 || weight.GetDimNum() != 1 || weight.GetDim(0) != columns) {
    OP_LOGE(context, "weight must be as long as the last axis of x, which is %ld", columns);
    return ge::GRAPH_FAILED;
  }

  auto* tiling = context->GetTilingData<ScaleRowsTiling>();
  tiling->rows = x.GetShapeSize() / columns;
  tiling->columns = columns;
  tiling->tile = kTile;
  tiling->scale = *context->GetAttrs()->GetFloat(0);

  const uint64_t tiles = tiling->rows * ((columns + kTile - 1) / kTile);
  const uint64_t cores =
      platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  context->SetBlockDim(std::clamp<uint64_t>(tiles, 1, cores));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class ScaleRows : public OpDef {
 public:
  explicit ScaleRows(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
        .FormatList({ge::FORMAT_ND});
    Input("weight")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
        .FormatList({ge::FORMAT_ND});
    Output("y")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
        .FormatList({ge::FORMAT_ND});
    Attr("scale").AttrType(OPTIONAL).Float(1.0);
    SetInferShape(InferShape);
    AICore().SetTiling(Tile).AddConfig("ascend910b");
    AICore().AddConfig("ascend950");
  }
};

OP_ADD(ScaleRows);

}  // namespace ops
