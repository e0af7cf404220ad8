#include "counting/counting.h"

uint32_t Count(const gert::Shape& shape) { return shape.GetShapeSize(); }
