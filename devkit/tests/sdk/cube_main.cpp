// Runs cube_steps.cpp on the CPU. Each job on standard input is three buffers, each after its size;
// the last is written to standard output. Touching the byte after a buffer ends the program.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

#include "engine/cube/mmad.h"

#ifdef WIDE
// AVX-512's tiles, on the compiler's own vectors.
namespace ascops::engine::cube {
using WideTiles = Tiles<Vec<float, 16>, 4>;
}
#define OwnTiles WideTiles
#endif

#include "cube_steps.cpp"

int main() {
  constexpr size_t kRoom = 4 << 20;
  const auto end_of_room = [] {
    void* const room = mmap(nullptr, 2 * kRoom, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(room, kRoom, PROT_READ | PROT_WRITE);
    return static_cast<uint8_t*>(room) + kRoom;
  };
  uint8_t* const ends[] = {end_of_room(), end_of_room(), end_of_room()};
  uint8_t* const memories = end_of_room() - kRoom;
  const auto lacks = [](const char* what) { fputs(what, stderr), std::exit(1); };
  const ascops::engine::Budget budget{lacks, kRoom / 2, kRoom / 2, 64, nullptr};
  ascops::engine::budget = &budget;
  for (int32_t sizes[3];;) {
    for (int i = 0; i < 3; ++i) {
      if (fread(&sizes[i], 4, 1, stdin) != 1) return i;
      if (fread(ends[i] - sizes[i], sizes[i], 1, stdin) != 1) return 1;
    }
    __builtin_memset(memories, 0xff, kRoom);  // NaN, in any type, shows a sum of what is undefined.
    ascops::engine::core = {0, 1, memories, nullptr};
    cube_steps(ends[0] - sizes[0], ends[1] - sizes[1], ends[2] - sizes[2],
               sizes[0] / 4 / kStepWords);
    fwrite(ends[2] - sizes[2], sizes[2], 1, stdout);
  }
}
