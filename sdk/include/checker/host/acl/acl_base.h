// One of the parts of acl.h, which programs also include alone.
#pragma once

#include <acl/acl.h>
