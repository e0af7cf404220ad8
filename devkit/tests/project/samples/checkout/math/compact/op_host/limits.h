#pragma once

#include "register/op_impl_registry.h"

float LimitIn(const gert::Tensor& tensor);
