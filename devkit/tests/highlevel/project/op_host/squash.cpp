// y = softmax(tanh(x)), over the last axis.
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(SquashTiling)
TILING_DATA_FIELD_DEF(uint32_t, space);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, rows);
TILING_DATA_FIELD_DEF(uint32_t, count);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Squash, SquashTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  const ge::Shape shape({x[0], x[1], x[2]});
  uint32_t most, least;
  AscendC::GetTanhMaxMinTmpSize(shape, 4, false, most, least);
  least = std::max(least, AscendC::GetSoftMaxMinTmpSize(shape, 4, false));
  SquashTiling tiling;
  tiling.set_space(least - *context->GetAttrs()->GetInt(0));
  AscendC::SoftMaxTilingFunc(shape, 4, least, tiling.rows);
  tiling.set_count(tiling.rows.get_srcSize());
  auto* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

class Squash : public OpDef {
 public:
  explicit Squash(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Attr("short_by").AttrType(OPTIONAL).Int(0);
    AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
  }
};

OP_ADD(Squash);

}  // namespace ops
