// Batch norm's gradient gives dx, and each image's part of dgamma and dbeta. This adds those up.
//
// Build: group_total
#include "ascops/formula/merge.h"

namespace ascops {

__global__ __vector__ void group_total(GM_ADDR parts, GM_ADDR total, MergeTiling t) {
  Merge<float>(t, parts, total);
}

}  // namespace ascops
