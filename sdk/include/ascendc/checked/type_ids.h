// The type that one of the DT_ numbers stands for, as a template key gives it.
//
// Names: TypeFromId
#pragma once

#include "ascendc/entry.h"

template <int id>
struct TypeFromId;

#define ASCOPS_TYPE(id, T) \
  template <>              \
  struct TypeFromId<id> {  \
    using type = T;        \
  };

ASCOPS_TYPE(DT_FLOAT, float)
ASCOPS_TYPE(DT_FLOAT16, half)
ASCOPS_TYPE(DT_BF16, bfloat16_t)
ASCOPS_TYPE(DT_DOUBLE, double)
ASCOPS_TYPE(DT_BOOL, bool)
ASCOPS_TYPE(DT_INT8, int8_t)
ASCOPS_TYPE(DT_UINT8, uint8_t)
ASCOPS_TYPE(DT_INT16, int16_t)
ASCOPS_TYPE(DT_UINT16, uint16_t)
ASCOPS_TYPE(DT_INT32, int32_t)
ASCOPS_TYPE(DT_UINT32, uint32_t)
ASCOPS_TYPE(DT_INT64, int64_t)
ASCOPS_TYPE(DT_UINT64, uint64_t)
#undef ASCOPS_TYPE
