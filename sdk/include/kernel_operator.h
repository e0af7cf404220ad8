// The AscendC interface, implemented for CPUs.
//
// ascendc/ holds the documented calls; ascendc/cpu/ hands their work to the loops in engine/;
// checker/ hands it to the checked back end instead.
#pragma once

#include "ascendc/blocks.h"
#include "ascendc/builtins.h"
#include "ascendc/cast.h"
#include "ascendc/checker_only.h"
#include "ascendc/compare.h"
#include "ascendc/copy.h"
#include "ascendc/cores.h"
#include "ascendc/debug.h"
#include "ascendc/entry.h"
#include "ascendc/gather.h"
#include "ascendc/language.h"
#include "ascendc/philox.h"
#include "ascendc/pipe.h"
#include "ascendc/reduce.h"
#include "ascendc/scalar.h"
#include "ascendc/state.h"
#include "ascendc/sync.h"
#include "ascendc/tensor.h"
#include "ascendc/vector.h"
#include "engine/half.h"
#include "types/traits.h"
