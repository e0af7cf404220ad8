// asc_vf_call, dim3 and the thread ids.
#pragma once

#include "ascendc/simt/threads.h"
