// What only the checker can run. Every other build stops at the first use, with the reason.
//
// A header in checked/ that has a line of `Names:` is added only for a kernel that uses one of
// those and does not define it.
#pragma once

#define __callee__
#define __host__
#define __kfc_workspace__

#ifdef ASCOPS_CHECKED
#include "ascendc/checked/dialect.h"
#include "ascendc/checked/forms.h"
#include "ascendc/checked/tuple.h"
#include "reg/older_names.h"
#include "reg/scope.h"
#else
#define ASCOPS_NO_REGISTERS \
  _Pragma("GCC error \"the cpu back end has no register API: use the calls on tensors\"")
#define __VEC_SCOPE__ ASCOPS_NO_REGISTERS
#define __simd_vf__ ASCOPS_NO_REGISTERS
#define __simd_callee__ ASCOPS_NO_REGISTERS
#define MicroAPI ASCOPS_NO_REGISTERS MicroAPI
#define RegTensor ASCOPS_NO_REGISTERS RegTensor
#define Simt \
  _Pragma("GCC error \"the cpu back end lacks the older SIMT names: use simt_api/\"") Simt
#endif
