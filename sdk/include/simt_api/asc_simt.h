// The C-style SIMT interface. The 16-bit floats have their own headers, asc_fp16.h and asc_bf16.h.
#pragma once

#include "simt_api/common_functions.h"
#include "simt_api/device_atomic_functions.h"
#include "simt_api/device_functions.h"
#include "simt_api/device_sync_functions.h"
#include "simt_api/device_warp_functions.h"
#include "simt_api/math_constants.h"
#include "simt_api/math_functions.h"
#include "simt_api/vector_functions.h"
