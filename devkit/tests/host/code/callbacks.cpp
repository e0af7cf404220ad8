#include <unistd.h>

#include "key.h"
#include "log/log.h"
#include "op_common/op_host/infershape_broadcast_util.h"
#include "op_host/util/platform_util.h"
#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

int64_t Tripled(int64_t value);  // In a spare source.

namespace optiling {

constexpr int kLength = 3;

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint16_t, small);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF_ARR(int16_t, kLength, sizes);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(int32_t, last);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Blend, Outer)
REGISTER_TILING_DATA_CLASS(Blend_7, Inner)

struct Info {
  uint32_t cores;
};

static ge::graphStatus Parse(gert::TilingParseContext* context) {
  context->GetCompiledInfo<Info>()->cores = Ops::Base::GetAivCoreNum(context);
  return ge::GRAPH_SUCCESS;
}

// It prints what it is given.
static ge::graphStatus TileBlend(gert::TilingContext* context) {
  const gert::RuntimeAttrs* attrs = context->GetAttrs();
  if (strcmp(attrs->GetStr(0), "sum") != 0) {
    OP_LOGD(context, "not shown");
    OP_LOGE_FOR_INVALID_VALUE(context->GetNodeName(), "mode", attrs->GetStr(0), std::string("sum"));
    OP_LOGE(context, "%d%% wrong", 100);
    OP_LOGE("no name");
    return ge::GRAPH_FAILED;
  }
  for (size_t at = 0; context->GetInputShape(at); ++at) {
    std::cout << Ops::Base::ToString(context->GetInputShape(at)->GetStorageShape());
  }
  const gert::Tensor* axes = context->GetRequiredInputTensor(3);
  printf(" bias=%d last=%ld x=%d axis=%d pad=%ld", context->GetOptionalInputDesc(1) != nullptr,
         context->GetDynamicInputShape(2, 1)->GetOriginShape()[0],
         context->GetInputTensor(0)->GetAddr() != nullptr, axes->GetData<int32_t>()[1],
         static_cast<const int64_t*>(attrs->GetListListInt(4)->Get(2)->GetData())[1]);

  Outer tiling;
  tiling.set_flag(*attrs->GetBool(2));
  tiling.set_scale(*attrs->GetFloat(1));
  for (size_t at = 0; at < attrs->GetListInt(3)->GetSize(); ++at) {
    tiling.get_sizes()[at] = attrs->GetListInt(3)->GetData()[at];
  }
  Inner copy;
  copy = tiling.inner;
  copy.set_small(SMALL);  // It reaches the original.
  tiling.set_last(Tripled(*attrs->GetInt(5)));
  gert::TilingData* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(context->GetCompileInfo<Info>()->cores);
  context->SetTilingKey(1ull << 63);
  context->SetDynUBufSize(*attrs->GetInt(6));
  context->SetNeedAtomic(true);
  context->GetWorkspaceSizes(1)[0] = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
  return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Blend).Tiling(TileBlend).TilingParse<Info>(Parse).PrivateAttr("_hidden",
                                                                               int64_t{640});

IMPL_OP_INFERSHAPE(Blend)
    .InferShape([](gert::InferShapeContext* context) {
      OP_CHECK_NULL_WITH_CONTEXT(context, context->GetOptionalInputShape(1));
      *context->GetOutputShape(1) = {-1};
      return Ops::Base::InferShape4Broadcast(context);
    })
    .InferShapeRange([](gert::InferShapeRangeContext* context) {
      const int64_t most = context->GetInputShapeRange(0)->GetMax()->GetShapeSize();
      context->GetOutputShapeRange(1)->GetMax()->AppendDim(most);
      return ge::GRAPH_SUCCESS;
    })
    .InferDataType([](gert::InferDataTypeContext* context) {
      return context->SetOutputDataType(1, context->GetRequiredInputDataType(3));
    });
IMPL_OP_INFERSHAPE(Reduce).InferShape(Ops::Base::InferShape4Reduce).InputsDataDependency({1});

static int Deeper(int depth) { return Deeper(depth + 1) + 1; }  // deep

static ge::graphStatus TileFaulty(gert::TilingContext* context) {
  volatile int zero = 0;
  Outer tiling;
  // clang-format off
  switch (*context->GetAttrs()->GetInt(0)) {
    case 1: return 7 / zero;  // divide
    case 2: return context->GetInputShape(5)->GetStorageShape().GetDim(0);  // null
    case 3: for (;;) printf("again\n");  // loop
    case 4: return std::vector<int>().at(1);  // throw
    case 5: exit(0);  // exit
    case 6: return Deeper(0);
    case 7: return pause();  // wait
    case 8: tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), 8);  // short
    case 9: context->GetRawTilingData()->SetDataSize(1 << 30);
  }
  // clang-format on
  return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(Faulty).Tiling(TileFaulty);

IMPL_OP_OPTILING(Keyed).Tiling([](gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), x[0], x[1] > 1);
  return ge::GRAPH_SUCCESS;
});

IMPL_OP_OPTILING(Chip).Tiling([](gert::TilingContext* context) {
  using namespace platform_ascendc;
  using namespace Ops::Base;
  PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ub, reserved, whole;
  platform.GetCoreMemSize(CoreMemType::UB, ub);
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_16K);
  platform.GetCoreMemSize(CoreMemType::UB, reserved);
  context->GetPlatformInfo()->GetLocalMemSize(fe::LocalMemType::UB, whole);
  char text[4] = "ab";
  const int64_t values[] = {
      int64_t(ub),
      int64_t(reserved),
      int64_t(whole),
      platform.GetCoreNumAic(),
      platform.GetVecRegLen(),
      platform.GetSocVersion() == SocVersion::ASCEND950,
      CeilDiv(7, 2),
      CeilDiv(-7, 2),
      CeilDiv(7, 0),
      CeilAlign(33, 32),
      FloorAlign(33, 0),
      ge::GetSizeByDataType(ge::DT_INT4),
      ge::GetSizeInBytes(3, ge::DT_INT4),
      strcat_s(text, sizeof text, "c") == EOK,
      strcat_s(text, sizeof text, "d") == EOK,
      memset_s(text, sizeof text, 0, 5) == EOK,
  };
  return context->GetRawTilingData()->Append(values, std::size(values));
});

}  // namespace optiling
