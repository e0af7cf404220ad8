#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

constexpr int kTerms = 2;

BEGIN_TILING_DATA_DEF(Terms)
TILING_DATA_FIELD_DEF_ARR(float, kTerms, values);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(TermsOp, Terms)

BEGIN_TILING_DATA_DEF(AffineTiling)
TILING_DATA_FIELD_DEF(uint32_t, total);
TILING_DATA_FIELD_DEF_STRUCT(Terms, terms);
TILING_DATA_FIELD_DEF(uint32_t, share);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Affine, AffineTiling)

}  // namespace optiling
