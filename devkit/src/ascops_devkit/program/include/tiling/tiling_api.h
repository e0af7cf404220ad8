// What a program's host code asks about the high-level library's calls.
#pragma once

#include "ascops_host/securec.h"
#include "ascops_host/types.h"
#include "tiling/platform/platform_ascendc.h"

#if __has_include("ascops_host/tmp_sizes.h")
#include "ascops_host/tmp_sizes.h"
#endif
