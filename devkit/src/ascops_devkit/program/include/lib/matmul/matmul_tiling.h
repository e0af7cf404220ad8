// Where the documents put MatmulApiTiling.
#pragma once

#include "tiling/tiling_api.h"
