#include "limits.h"

float LimitIn(const gert::Tensor& tensor) { return tensor.GetData<float>()[0]; }
