// The vendor's build generates this, with the tiling structs of the high-level library. Many
// kernels include it and use none of them.
#pragma once

#include "kernel_operator.h"
