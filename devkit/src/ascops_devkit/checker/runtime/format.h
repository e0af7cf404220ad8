// printf's formats, with each argument printed by its own type.
#pragma once

#include <string>

#include "model/model.h"

namespace ascops::checker {

// The arguments end with an absent one.
std::string Formatted(const char* format, const Operand* arguments);

}  // namespace ascops::checker
