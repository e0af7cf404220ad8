// The host API's platform, set to the chip that the program runs on.
#pragma once

#include "ascops_host/platform.h"

#ifdef ASCOPS_HOST_SIDE
extern "C" void ascops_chip(uint32_t* arch, uint32_t* cores, uint64_t* ub_bytes);

namespace ascops::host {
inline const bool kChipIsSet = (ascops_chip(&chip.arch, &chip.cores, &chip.ub_bytes), true);
}
#endif
