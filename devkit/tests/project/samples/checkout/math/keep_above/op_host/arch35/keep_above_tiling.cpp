#include "counting/counting.h"
#include "math/compact/op_host/limits.h"
#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"

namespace optiling {

// The kernel has a twin of this.
BEGIN_TILING_DATA_DEF(CompactTiling)
TILING_DATA_FIELD_DEF(uint32_t, count);
TILING_DATA_FIELD_DEF(float, limit);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(KeepAbove, CompactTiling)

BEGIN_TILING_DATA_DEF(KeyedTiling)
TILING_DATA_FIELD_DEF_STRUCT(CompactTiling, compact);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(KeepAbove_3, KeyedTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
  CompactTiling tiling;
  tiling.set_count(Count(context->GetInputShape(0)->GetStorageShape()));
  tiling.set_limit(LimitIn(*context->GetInputTensor(1)));
  auto* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  context->SetTilingKey(3);
  context->SetBlockDim(1);
  context->SetLocalMemorySize(32);
  context->SetNeedAtomic(true);
  context->GetWorkspaceSizes(1)[0] = (16 << 20) + 96;
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(KeepAbove).Tiling(Tile).TilingInputsDataDependency({1});

}  // namespace optiling
