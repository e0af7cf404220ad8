// The tiling structs by their short names, which a kernel that has none of its own may use.
//
// Names: ((Log)?SoftMax|LayerNorm(Separate|Grad|GradBeta)?|(Rms|Deep|Batch|Group)Norm|Topk|(Un)?Pad)Tiling
// Names: TCubeTiling
#pragma once

#include "highlevel/tilings.h"

#define ASCOPS_TILING(Name) using AscendC::tiling::Name;
ASCOPS_TILINGS(ASCOPS_TILING)
#undef ASCOPS_TILING
