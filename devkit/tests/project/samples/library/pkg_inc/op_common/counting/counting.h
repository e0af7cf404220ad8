#pragma once

#include "register/op_impl_registry.h"

uint32_t Count(const gert::Shape& shape);
