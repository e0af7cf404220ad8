// `philox KEY W0 W1 W2 W3` prints the block that the kernels' generator makes of that counter.
#include "_shared/philox.h"

#include <stdio.h>
#include <stdlib.h>

#include <initializer_list>

int main(int, char** arguments) {
  const auto word = [&](int i) { return uint32_t(strtoull(arguments[i], nullptr, 10)); };
  uint4 first{word(2), word(3), word(4), word(5)}, second = first;
  ascops::Philox(&first, &second, strtoull(arguments[1], nullptr, 10));
  for (const uint4 block : {first, second}) {
    printf("%08x %08x %08x %08x\n", block.x, block.y, block.z, block.w);
  }
}
