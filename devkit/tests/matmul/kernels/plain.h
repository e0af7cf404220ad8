// The products that the cpu back end has too.
#pragma once

#include "rig.h"

template <typename T, typename Bias, typename Dst>
__aicore__ void Plain(const Rig& r) {
  Matmul<InGm<T>, InGm<T>, InGm<Dst>, InGm<Bias>> mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  mm.IterateAll(r.Share<T, Bias, Dst>(mm), r.atomic);
  mm.End();
}

__aicore__ void float16(const Rig& r) { Plain<half, float, float>(r); }
__aicore__ void float32(const Rig& r) { Plain<float, half, float>(r); }
__aicore__ void bfloat16(const Rig& r) { Plain<bfloat16_t, float, bfloat16_t>(r); }

template <CubeFormat format>
__aicore__ void Formatted(const Rig& r) {
  Matmul<InGm<half, format>, InGm<half, format>, InGm<float, format>, Floats, CFG_MDL> mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  mm.IterateAll(r.Share<half, float, float>(mm));
}

__aicore__ void strips(const Rig& r) { Formatted<CubeFormat::NZ>(r); }
__aicore__ void columns(const Rig& r) { Formatted<CubeFormat::COLUMN_MAJOR>(r); }
