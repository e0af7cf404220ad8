// y = x w, in float32 from float16.
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(LinearTiling)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Linear, LinearTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
  using namespace matmul_tiling;
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  const int32_t n = context->GetInputShape(1)->GetStorageShape()[1];
  MultiCoreMatmulTiling chooser(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()));
  chooser.SetDim(4);
  chooser.SetOrgShape(x[0], n, x[1]);
  chooser.SetSingleShape(-1, n);
  LinearTiling tiling;
  if (chooser.GetTiling(tiling.cube) == -1) return ge::GRAPH_FAILED;
  tiling.set_rows(x[0]);
  auto* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim((tiling.cube.get_usedCoreNum() + 1) / 2);
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus Infer(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = {context->GetInputShape(0)->GetDim(0),
                                 context->GetInputShape(1)->GetDim(1)};
  return ge::GRAPH_SUCCESS;
}

class Linear : public OpDef {
 public:
  explicit Linear(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    Input("w").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    SetInferShape(Infer);
    AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
  }
};

OP_ADD(Linear);

}  // namespace ops
