#include "../op_kernel/sum_list_tiling.h"

#include "register/op_impl_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context) {
  auto* tiling = context->GetTilingData<SumListTiling>();
  tiling->count = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
  const uint32_t type = context->GetOutputDesc(0)->GetDataType();
  const uint32_t factor = *context->GetAttrs()->GetInt(0);
  context->SetTilingKey(GET_TPL_TILING_KEY(type, factor));
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(SumList).Tiling(Tile);
