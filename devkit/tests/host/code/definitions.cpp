#include "register/op_config_registry.h"
#include "register/op_def_registry.h"

namespace ops {

class Blend : public OpDef {
 public:
  explicit Blend(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_NCHW})
        .AutoContiguous();
    Input("bias").ParamType(OPTIONAL).Follow("x");
    Input("parts").ParamType(DYNAMIC).Follow("bias");
    Input("axes").DataTypeList({ge::DT_INT32, ge::DT_INT64}).FormatList({ge::FORMAT_ND});
    Input("axes").ValueDepend(OPTIONAL);
    Output("y").Follow("x").InitValue({{ScalarType::FLOAT16, 1.5f}, {ScalarType::INT32, -2}});
    Output("count").DataTypeList({ge::DT_INT64}).OutputShapeDependOnCompute();
    Attr("mode").AttrType(REQUIRED).String();
    Attr("scale").AttrType(OPTIONAL).Float(0.1f);
    Attr("keep").AttrType(OPTIONAL).Bool(true);
    Attr("sizes").AttrType(OPTIONAL).ListInt({3, -4});
    Attr("pads").AttrType(OPTIONAL).ListListInt({{1}, {}, {2, 3}});
    Attr("depth").AttrType(OPTIONAL).Int();
    AICore().AddConfig("ascend910b");
    OpAICoreConfig newer;
    newer.Input("x").DataType({ge::DT_BF16}).Format({ge::FORMAT_ND});
    newer.DynamicShapeSupportFlag(true).ExtendCfgInfo("opFile.value", "blend_\"apt\"");
    AICore().LaunchWithZeroEleOutputTensors(true).AddConfig("ascend950", newer);
  }
};
OP_ADD(Blend);

static OpAICoreConfig Apart() { return OpAICoreConfig().ExtendCfgInfo("from", "macro"); }
REGISTER_OP_AICORE_CONFIG(Blend, ascend310p, Apart);
REGISTER_OP_AICORE_CONFIG(Blend, ascend910b, Apart);

struct Unary : OpDef {
  explicit Unary(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").Follow("x");
    Attr("how").AttrType(OPTIONAL).Int(0);
    AICore().AddConfig("ascend910b");
  }
};
using Faulty = Unary;
using Keyed = Unary;
using Chip = Unary;
OP_ADD(Faulty);
OP_ADD(Keyed);
OP_ADD(Chip);

struct Reduce : OpDef {
  explicit Reduce(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT});
    Input("axes").DataType({ge::DT_INT32});
    Output("y").DataType({ge::DT_FLOAT});
    Attr("keep").AttrType(OPTIONAL).Bool(false);
  }
};
using Broadcast = Reduce;
OP_ADD(Reduce);
OP_ADD(Broadcast);

}  // namespace ops
