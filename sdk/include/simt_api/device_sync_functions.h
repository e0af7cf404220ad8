// asc_syncthreads and the fences.
#pragma once

#include "ascendc/simt/threads.h"
