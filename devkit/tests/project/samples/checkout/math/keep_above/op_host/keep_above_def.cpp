// Counts its calls in `calls`. `kept` gets the elements above `limit`, and `total` 7 more than
// their sum, which the kernel adds to what the runtime has put there.
#include "register/op_def_registry.h"

namespace ops {

class KeepAbove : public OpDef {
 public:
  explicit KeepAbove(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("limit").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("calls").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Output("calls").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Output("kept").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).OutputShapeDependOnCompute();
    Output("total")
        .DataType({ge::DT_FLOAT})
        .Format({ge::FORMAT_ND})
        .InitValue({ScalarType::FLOAT32, 7.0});
    OpAICoreConfig config;
    config.ExtendCfgInfo("opFile.value", "keep_above_apt");
    config.ExtendCfgInfo("opInterface.value", "max");
    AICore().AddConfig("ascend950", config);
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(KeepAbove);

}  // namespace ops
