// What comes before every host source, precompiled. Projects count on the toolkit's headers to
// bring in one another and much of the standard library.
#pragma once

#include <math.h>
#include <stdlib.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "ascops_host/attributes.h"
#include "ascops_host/contexts.h"
#include "ascops_host/op_def.h"
#include "ascops_host/platform.h"
#include "ascops_host/registry.h"
#include "ascops_host/securec.h"
#include "ascops_host/tensors.h"
#include "ascops_host/tiling_data.h"
#include "ascops_host/types.h"

// Projects use these without declaring them.
namespace AscendC {}
using std::map;
using std::string;
using std::vector;
