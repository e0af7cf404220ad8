// asc_syncthreads and the fences.
#pragma once

#include "engine/threads.h"
