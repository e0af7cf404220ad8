#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

#define LARGE (8U << 2)

ASCENDC_TPL_ARGS_DECL(Keyed, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_BF16),
                      ASCENDC_TPL_UINT_DECL(kTile, 3, ASCENDC_TPL_UI_MIX, 1, 4, 6, LARGE, 9),
                      ASCENDC_TPL_BOOL_DECL(kSplit, 0, 1), );

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_BF16),
                                     ASCENDC_TPL_UINT_SEL(kTile, ASCENDC_TPL_UI_LIST, LARGE, 9),
                                     ASCENDC_TPL_BOOL_SEL(kSplit, 0, 1),
                                     ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIV_1_0),
                                     ASCENDC_TPL_TILING_STRUCT_SEL(Wide)),
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT),
                                     ASCENDC_TPL_UINT_SEL(kTile, ASCENDC_TPL_UI_RANGE, 1, 4, 5),
                                     ASCENDC_TPL_BOOL_SEL(kSplit, false)), );
