// Build: clip_by_total_norm<FLOATS>
#include "ascops/elementwise.h"

namespace ascops {

struct Scaling {
  __aicore__ inline void operator()(Value& x) const { x = x * first * second; }

  float first, second;  // Their product may be too small for a float.
};

struct ClipTiling {
  MapTiling map;
  float max_norm;
};

template <typename T>
__global__ __vector__ void clip_by_total_norm(GM_ADDR x, GM_ADDR total_norm, ClipTiling t) {
  const float norm = ScalarAt(total_norm) + 1e-6f;
  if (t.max_norm >= norm) return;
  const float gain = norm > 0x1p64f && t.max_norm < 0x1p32f ? 0x1p-32f : 1.0f;
  Map(t.map, Scaling{gain, t.max_norm / (norm * gain)}, InOut<T>(x));
}

}  // namespace ascops
