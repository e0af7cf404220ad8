// Small operators that each ask something else of `ascops check`.
#include <algorithm>
#include <vector>

#include "../op_kernel/zoo_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"

namespace {

const gert::Shape& ShapeOf(gert::TilingContext* context, size_t input) {
  return context->GetInputShape(input)->GetStorageShape();
}

ge::graphStatus Accept(gert::TilingContext* context, int64_t count, int64_t number, int cores) {
  *context->GetTilingData<ZooTiling>() = {uint32_t(count), int32_t(number)};
  context->SetBlockDim(cores);
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus Refuse(gert::TilingContext* context, const char* rule) {
  OP_LOGE(context, "%s", rule);
  return ge::GRAPH_FAILED;
}

ge::graphStatus LikeFirst(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus TileFlawed(gert::TilingContext* context) {
  const int64_t count = ShapeOf(context, 0).GetShapeSize();
  const int64_t flaw = *context->GetAttrs()->GetInt(0);
  if (flaw == kRefusal) return Refuse(context, "nothing will do");
  int64_t cores = std::min<int64_t>((count + 1023) / 1024, 8);
  if (flaw == kHostCrash) cores = std::min<int64_t>(count / (count / 8), 8);  // host crash
  context->SetTilingKey(count % 8 == 0 ? 1 : 2);
  return Accept(context, count, flaw, cores);
}

// The others use one core and the scalar unit, so they keep to small sizes.
ge::graphStatus AcceptSmall(gert::TilingContext* context, int64_t count, int64_t number = 0) {
  return count > 8192 ? Refuse(context, "too large") : Accept(context, count, number, 1);
}

ge::graphStatus TileAnything(gert::TilingContext* context) {
  return AcceptSmall(context, ShapeOf(context, 0).GetShapeSize());
}

ge::graphStatus TileFirstAxis(gert::TilingContext* context) {
  return AcceptSmall(context, ShapeOf(context, 0).GetDim(0));
}

ge::graphStatus TileTake(gert::TilingContext* context) {
  return AcceptSmall(context, ShapeOf(context, 1).GetShapeSize());
}

ge::graphStatus TileCount(gert::TilingContext* context) {
  const int64_t bins = *context->GetAttrs()->GetInt(0);
  return AcceptSmall(context, ShapeOf(context, 0).GetShapeSize(), bins);
}

// One rule after another, and none in the words of a parameter's name.
ge::graphStatus TilePicky(gert::TilingContext* context) {
  const gert::Shape& x = ShapeOf(context, 0);
  if (x.GetDimNum() != 4) return Refuse(context, "not an image");
  const gert::Shape& gain = ShapeOf(context, 1);
  if (gain.GetDimNum() != 1 || gain.GetDim(0) != x.GetDim(1)) return Refuse(context, "channels");
  if (ShapeOf(context, 2).GetShapeSize() != 1) return Refuse(context, "not one number");
  const gert::Tensor* order = context->GetInputTensor(3);
  if (order->GetShapeSize() != 4 || order->GetData<int32_t>()[0] != 3) {
    return Refuse(context, "not turned round");
  }
  if (*context->GetAttrs()->GetInt(0) != ge::DT_INT32 &&
      *context->GetAttrs()->GetInt(0) != ge::DT_FLOAT) {
    return Refuse(context, "no such type");
  }
  return AcceptSmall(context, x.GetShapeSize());
}

struct Simple : ops::OpDef {
  using Types = std::vector<ge::DataType>;

  Simple(const char* name, gert::OpImplRegisterV2::TilingKernelFunc tile) : OpDef(name) {
    AICore().SetTiling(tile).AddConfig("ascend910b");
  }
  ops::OpParamDef& In(const char* name, Types types = {ge::DT_FLOAT}) {
    return Input(name).DataType(types).FormatList({ge::FORMAT_ND});
  }
  void Out(const char* name, Types types = {ge::DT_FLOAT}) {
    Output(name).DataType(types).FormatList({ge::FORMAT_ND});
  }
};

}  // namespace

namespace ops {

struct Flawed : Simple {
  explicit Flawed(const char* name) : Simple(name, TileFlawed) {
    In("x");
    Out("y");
    Attr("flaw").AttrType(OPTIONAL).Int(kNone);
    Attr("label").AttrType(OPTIONAL).String("");
    SetInferShape(LikeFirst);
  }
};
OP_ADD(Flawed);

struct Blend : Simple {
  explicit Blend(const char* name) : Simple(name, TileAnything) {
    In("x");
    In("alpha");
    In("beta");
    In("extra").ParamType(OPTIONAL);
    Out("y");
    SetInferShape(LikeFirst);
  }
};
OP_ADD(Blend);

struct Flat : Simple {
  explicit Flat(const char* name) : Simple(name, TileFirstAxis) {
    In("x");
    Out("y");
    SetInferShape(LikeFirst);
  }
};
OP_ADD(Flat);

struct Take : Simple {
  explicit Take(const char* name) : Simple(name, TileTake) {
    In("x");
    In("at", {ge::DT_INT32});
    Out("y");
  }
};
OP_ADD(Take);

struct Picky : Simple {
  explicit Picky(const char* name) : Simple(name, TilePicky) {
    In("x", {ge::DT_FLOAT, ge::DT_FLOAT});
    In("gain", {ge::DT_FLOAT, ge::DT_FLOAT});
    In("shift", {ge::DT_FLOAT, ge::DT_FLOAT});
    In("order", {ge::DT_INT32, ge::DT_INT32}).ValueDepend(OPTIONAL);
    Out("y", {ge::DT_FLOAT, ge::DT_INT32});
    Attr("dst_type").AttrType(REQUIRED).Int();
    SetInferShape(LikeFirst);
  }
};
OP_ADD(Picky);

struct Count : Simple {
  explicit Count(const char* name) : Simple(name, TileCount) {
    In("x", {ge::DT_INT32});
    Out("y");
    Attr("bins").AttrType(REQUIRED).Int();
    SetInferShape([](gert::InferShapeContext* context) {
      *context->GetOutputShape(0) = gert::Shape{*context->GetAttrs()->GetInt(0)};
      return ge::GRAPH_SUCCESS;
    });
  }
};
OP_ADD(Count);

struct Uninferred : Simple {
  explicit Uninferred(const char* name) : Simple(name, TileAnything) {
    In("x");
    Out("y");
    SetInferShape([](gert::InferShapeContext*) { return ge::GRAPH_SUCCESS; });
    OpAICoreConfig config;
    config.ExtendCfgInfo("opFile.value", "flat").ExtendCfgInfo("opInterface.value", "flat");
    AICore().AddConfig("ascend910b", config);
  }
};
OP_ADD(Uninferred);

struct Broken : Simple {
  explicit Broken(const char* name) : Simple(name, TileAnything) {
    In("x");
    Out("y");
  }
};
OP_ADD(Broken);

}  // namespace ops
