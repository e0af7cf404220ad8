// The types that host code names in its signatures. The checker drops the bodies that call ACL.
#pragma once

#include <stddef.h>
#include <stdint.h>

using aclError = int;
using aclFloat16 = uint16_t;
using aclrtContext = void*;
using aclrtEvent = void*;
using aclrtStream = void*;

constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0;
