#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct SumListTiling {
  uint32_t count;
};

struct NoTiling {};

ASCENDC_TPL_ARGS_DECL(SumList, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_INT32, C_DT_FLOAT),
                      ASCENDC_TPL_UINT_DECL(FACTOR, 2, ASCENDC_TPL_UI_LIST, 1, 10, 100));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_INT32, C_DT_FLOAT),
                                     ASCENDC_TPL_UINT_SEL(FACTOR, ASCENDC_TPL_UI_LIST, 1, 10),
                                     ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIV_1_0),
                                     ASCENDC_TPL_TILING_STRUCT_SEL(SumListTiling)));
