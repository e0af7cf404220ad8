// Its neighbour must load all the same.
#include "register/op_def_registry.h"

namespace ops {

class Unfinished : public OpDef {
 public:
  explicit Unfinished(const char* name) : OpDef(name) { NotWrittenYet(); }
};

OP_ADD(Unfinished);

}  // namespace ops
