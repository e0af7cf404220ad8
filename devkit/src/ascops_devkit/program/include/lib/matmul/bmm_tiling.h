// Where the documents put MultiCoreMatmulTiling and BatchMatmulTiling.
#pragma once

#include "tiling/tiling_api.h"
