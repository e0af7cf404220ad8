// Build: medley<{float|bfloat16_t}>
// Build: places
#include "ascops/elementwise.h"

namespace ascops {

struct MedleyTiling {
  bool has_e;
  MapTiling map;
  float gain;
};

struct Medley {
  __aicore__ inline void operator()(Value& state, const Value& a, const Value& b, const Value& c,
                                    const Value& d, const Value& e, Value& maths, Value& chosen,
                                    Value& total) const {
    const Value copy = state;
    state = gain * a + state * b * state;  // It reads what it writes.
    state -= -c;
    state *= a + 1;
    state /= 2;
    state += copy * scalar;
    if (has_e) state += e;
    maths = Sqrt(a) + Exp(-b) + Ln(2 + c) + Abs(d - 3) + 1 / a + Max(a, b) * Min(1.5f, c) + (4 - d);
    chosen = Where(a < b, c, Where(a >= 1.5f, 7, d)) + Where(c > d, 16, 0) + Where(a == a, 32, 0) +
             Where(1.5f <= b, 64, 0);
    total = a * b;
  }

  float gain, scalar;
  bool has_e;
};

template <typename T>
__global__ __vector__ void medley(GM_ADDR state, GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d,
                                  GM_ADDR scalar, GM_ADDR e, GM_ADDR maths, GM_ADDR chosen,
                                  GM_ADDR total, GM_ADDR workspace, MedleyTiling t) {
  Map(t.map, workspace, Medley{t.gain, ScalarAt<T>(scalar), t.has_e}, InOut<T>(state), In<T>(a),
      In<T>(b), In<float>(c), In<T>(d), Optional(In<T>(e)), Out<float>(maths), Out<T>(chosen),
      Sum<T>(total));
}

struct Places : Positional {
  __aicore__ inline void operator()(const Marks& wanted, Value& y) const {
    Order<HardEvent::V_S>();
    for (int32_t i = 0; i < TileCount(y); ++i) y.data.SetValue(i, (TileStart(y) + i) % 256);
    Order<HardEvent::S_V>();
    wanted.Select(y, y, -1.0f);
  }
};

__global__ __vector__ void places(GM_ADDR mask, GM_ADDR y, MapTiling t) {
  Map(t, Places(), BitsIn<uint8_t>(mask), Out<bfloat16_t>(y));
}

}  // namespace ascops
