// y is the sum of a list of tensors, in either of two types. It has no inference.
#include "register/op_def_registry.h"

namespace ops {

class SumList : public OpDef {
 public:
  explicit SumList(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(DYNAMIC)
        .DataType({ge::DT_INT32, ge::DT_INT32, ge::DT_STRING})
        .FormatList({ge::FORMAT_ND});
    Output("y")
        .ParamType(REQUIRED)
        .DataType({ge::DT_INT32, ge::DT_FLOAT, ge::DT_STRING})
        .FormatList({ge::FORMAT_ND});
    Attr("platform").AttrType(OPTIONAL).Int(10);
    AICore().AddConfig("ascend910b");
    AICore().AddConfig("ascend950");
    AICore().AddConfig("ascend310p");
  }
};

OP_ADD(SumList);

}  // namespace ops
