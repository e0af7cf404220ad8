#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace matmul;

template <typename T>
using Matrix = MatmulType<TPosition::GM, CubeFormat::ND, T>;

extern "C" __global__ __aicore__ void linear(GM_ADDR x, GM_ADDR w, GM_ADDR y, GM_ADDR,
                                             GM_ADDR tiling) {
  GET_TILING_DATA(t, tiling);
  TPipe pipe;
  Matmul<Matrix<half>, Matrix<half>, Matrix<float>> mm;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t.cube);
  const int32_t row = GetBlockIdx() * t.cube.singleCoreM, left = t.rows - row;
  if (left <= 0) return;
  GlobalTensor<half> a, b;
  GlobalTensor<float> c;
  a.SetGlobalBuffer((__gm__ half*)x + row * t.cube.Ka);
  b.SetGlobalBuffer((__gm__ half*)w);
  c.SetGlobalBuffer((__gm__ float*)y + row * t.cube.N);
  mm.SetTensorA(a);
  mm.SetTensorB(b);
  if (left < t.cube.singleCoreM) mm.SetTail(left);
  mm.IterateAll(c);
  mm.End();
}
