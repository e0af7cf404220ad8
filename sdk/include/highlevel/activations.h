// The element-wise activation functions.
//
// Calls: Sigmoid Silu Swish (Faster)?Gelu(V2)? GeGLU SwiGLU ReGlu
#pragma once

#include "highlevel/functions.h"
#include "highlevel/map.h"

namespace ascops::highlevel {

// The approximation by tanh.
template <typename V>
V Gelu(const V& x) {
  return Gated(x, 1.59576912f * (x + 0.044715f * x * x * x));
}

template <typename V>
V QuadraticGelu(const V& x) {
  const V below = Min(Abs(x) * 0.7071f, 1.769f) - 1.769f, tail = 0.1444f * below * below;
  return x * If(x < 0, tail, 1 - tail);
}

ASCOPS_OF_X(Sigmoid, Gated(Like(x, 1), x))
ASCOPS_OF_X(Silu, Gated(x, x))
ASCOPS_OF_XY(Swish, Gated(x, (x * y)))
ASCOPS_OF_X(Gelu, Gelu(x))
ASCOPS_OF_X(FasterGelu, Gated(x, x * 1.702f))
ASCOPS_OF_X(FasterGeluV2, QuadraticGelu(x))
ASCOPS_OF_XY(GeGLU, (x * Gelu(y)))
ASCOPS_OF_XY(ReGlu, (x * Max(y, 0)))
ASCOPS_FORMULA(SwiGLU, (const V& x, const V& y, const V& beta), (x * Gated(y, (y * beta))))

}  // namespace ascops::highlevel

namespace AscendC {

// highPrecision and highPerformance have no effect: the work is always done in float.
#define ASCOPS_GELU(Name) \
  ASCOPS_MAP(Name, (typename T, bool = false, bool = false), ASCOPS_ONE_SOURCE, (), src)
ASCOPS_GELU(Gelu)
ASCOPS_GELU(FasterGelu)
ASCOPS_GELU(FasterGeluV2)
#undef ASCOPS_GELU

ASCOPS_MAP(Sigmoid, ASCOPS_PLAIN, ASCOPS_ONE_SOURCE, (), src)
ASCOPS_MAP(Silu, ASCOPS_PLAIN, ASCOPS_ONE_SOURCE, (), src)
ASCOPS_MAP(GeGLU, ASCOPS_PLAIN, ASCOPS_TWO_SOURCES, (), src0, src1)
ASCOPS_MAP(ReGlu, ASCOPS_PLAIN, ASCOPS_TWO_SOURCES, (), src0, src1)
ASCOPS_MAP(SwiGLU, ASCOPS_PLAIN,
           (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            float beta),
           (), src0, src1, detail::Scalar<float>{beta})

template <typename T, bool = false>
inline void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, highlevel::Count count,
                  detail::Same<T> beta) {
  highlevel::Map<highlevel::kSwish, T>(highlevel::SwishOf{}, {}, highlevel::Stack(), count, dst,
                                       src, detail::Scalar<T>{beta});
}

}  // namespace AscendC
