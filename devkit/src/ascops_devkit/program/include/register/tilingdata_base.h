// The macros that declare a tiling struct.
#pragma once

#include "tiling/tiling_api.h"
