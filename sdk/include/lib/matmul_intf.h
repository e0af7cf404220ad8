// Gives `Matmul` the form that ASCENDC_CUBE_ONLY asks for. The object itself, highlevel/matmul.h,
// is added only to a kernel that names its types: many include this file and use nothing of it.
#pragma once

#include "kernel_operator.h"

namespace matmul = AscendC;
using AscendC::GetSysWorkSpacePtr;

#ifdef ASCENDC_CUBE_ONLY
#define ASCOPS_MATMUL_FORM MatmulImpl
#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
  ::ascops::highlevel::product::ascops_matmul_direct(pipe, __VA_ARGS__)
#else
#define ASCOPS_MATMUL_FORM MatmulClient
// A cube core comes out of this only when its vector cores have ended, and has nothing left to do.
#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
  if (::ascops::highlevel::product::ascops_matmul_clients(pipe, __VA_ARGS__)) return
#endif

#ifdef ASCOPS_MATMUL
namespace AscendC {

template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
using Matmul = ASCOPS_MATMUL_FORM<A, B, C, Bias, config, Callbacks, MATMUL_POLICY>;

}  // namespace AscendC
#endif
