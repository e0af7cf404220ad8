// Integers that do not fit, C arrays and static variables. `n` is a number that the test gives.
// A line that a finding must name ends in a comment: `earlier` or `here`.
#include "ascops/kernel.h"
#include "simt_api/asc_simt.h"

using namespace AscendC;

struct Given {
  template <typename T = int32_t>
  LocalTensor<T> Tile() {
    return ascops::Scratch<T>(pipe, 64);
  }

  int64_t n;
  GlobalTensor<int32_t> x, y;
  TPipe pipe = {};
};

void assigned_length(Given& g) {
  DataCopyParams params;
  params.blockLen = g.n;  // here
  g.y(0) = params.blockLen;
}

void assigned_gap(Given& g) {
  DataCopyParams params;
  params.srcGap = g.n;  // here
  g.y(0) = params.srcStride;
}

void grown_stride(Given& g) {
  BinaryRepeatParams params;
  params.src1RepStride *= g.n;  // here
  g.y(0) = params.src1RepStride;
}

void field_from_a_wider_field(Given& g) {
  DataCopyExtParams wide(1, g.n, 0, 0, 0);
  DataCopyPadExtParams<float> pad;
  pad.rightPadding = wide.blockLen;  // here
  g.y(0) = pad.rightPadding;
}

void assigned_long_stride(Given& g) {
  DataCopyExtParams params;
  params.dstStride = g.n;  // here
  g.y(0) = params.dstStride >> 8;
}

void Halve(uint16_t& value) { value /= 2; }

void fields_as_integers(Given& g) {
  constexpr UnaryRepeatParams kParams(1, 2, 3, 4);
  static_assert(kParams.srcRepStride == 4 && sizeof(kParams) == 6);
  DataCopyParams params{2, 8, 0, 0};
  params.srcStride = params.dstStride = g.n;
  params.blockLen += -2;
  params.blockLen >>= 1;
  Halve(params.dstStride);
  const int32_t before = params.blockCount++;
  g.y(0) = params.blockLen * 1000 + params.blockCount * 100 + before * 10 + params.dstStride;
}

void local_array(Given& g) {
  int32_t sizes[4] = {1, 2, 3, 4};
  g.y(0) = sizes[g.n];  // here
}

struct Shape {
  int32_t rank;
  int32_t sizes[4];
};

__attribute__((noinline)) void Set(Shape* shape, int64_t axis) {
  shape->sizes[axis] = 7;  // here
}

void array_that_ends_a_struct(Given& g) {
  Shape shapes[2] = {};
  Set(shapes, g.n);
  g.y(0) = shapes[0].sizes[3];
}

void end_of_an_array(Given& g) {
  int32_t sizes[4] = {1, 2, 3, 4}, sum = 0;
  for (const int32_t* each = sizes; each != &sizes[g.n]; ++each) sum += *each;
  g.y(0) = sum;
}

void signed_product(Given& g) {
  const int32_t row = g.n, width = 65536;
  g.y(0) = g.x(row * width) + 1;  // here
}

void signed_sum_in_the_kernel_library(Given& g) {
  g.y(0) = ascops::CeilDiv<int32_t>(g.n, 64) != 0;  // here
}

void negation(Given& g) {
  g.y(0) = -int32_t(g.n);  // here
}

void long_shift(Given& g) {
  g.y(0) = (1u << g.n) != 3;  // here
}

void shift_that_loses_bits(Given& g) {
  g.y(0) = (int32_t(g.n) << 16) != 1;  // here
}

__simt_vf__ inline void Shift(__gm__ int32_t* y, int32_t n) {
  if ((1u << (threadIdx.x + n)) != 3 && threadIdx.x == 0) y[0] = 1;  // here
}

void shift_in_a_thread(Given& g) { asc_vf_call<Shift>(dim3(32), g.y.GetPhyAddr(), int32_t(g.n)); }

__simt_vf__ inline void Count(__gm__ int32_t* y, int32_t n) { asc_atomic_add(y, n); }

void atomic_that_wraps(Given& g) { asc_vf_call<Count>(dim3(3), g.y.GetPhyAddr(), int32_t(g.n)); }

void long_copy(Given& g) {
  DataCopy(g.Tile(), g.x, g.n);  // here
  g.y(0) = 1;
}

void long_vector_call(Given& g) {
  Duplicate(g.Tile(), 1, g.n);  // here
  g.y(0) = 1;
}

void unsigned_product(Given& g) {
  const uint32_t row = g.n, width = 65536;
  const uint32_t offset = row * width;  // earlier
  DataCopy(g.Tile(), g.x[offset], 8);   // here
  g.y(0) = 1;
}

void unsigned_product_on_a_pointer(Given& g) {
  const uint32_t row = g.n, width = 4;
  const auto* start = g.x.GetPhyAddr() + row * width;  // earlier
  g.y(0) = *start;                                     // here
}

void short_count(Given& g) {
  const uint16_t count = g.n;      // earlier
  DataCopy(g.Tile(), g.x, count);  // here
  g.y(0) = 1;
}

void short_repeats(Given& g) {
  const uint8_t repeats = g.n;                // earlier
  Duplicate(g.Tile(), 1, 64, repeats, 1, 8);  // here
  g.y(0) = 1;
}

// Each wraps or narrows on purpose, and its results steer accesses and calls.
void hashes(Given& g) {
  const auto tile = g.Tile();
  uint32_t hash = 2166136261u, low = g.n, counter = 0xffffffffu, sum = 0;
  for (uint32_t i = 0; i < 500; ++i) {
    const uint8_t byte = i + 256;
    hash = (hash ^ byte) * 16777619u;
    low = uint64_t{low} * 0xd2511f53u;
    sum += g.x(hash >> 26) + g.x(low % 64) + g.x(++counter % 64) + g.x(i % 64 - 70 + 70);
    if (i % 100 == 99) Duplicate(tile, 1, 64, 1, 1, 8);
  }
  g.y(0) = sum != 0;
}

void static_counter(Given& g) {
  static int32_t calls = 0;
  const int32_t before = g.n ? calls : 0;  // earlier
  if (g.n) calls = before + 1;             // here
  g.y(0) = 1;
}

int32_t handed, scratch, table[2] = {3, 4};

void global_from_another_core(Given& g) {
  if (GetBlockIdx() == 0) handed = 1;         // earlier
  if (GetBlockIdx() == g.n) g.y(0) = handed;  // here
}

__attribute__((noinline)) int32_t Scratch() { return scratch; }

void globals_that_carry_nothing(Given& g) {
  scratch = GetBlockIdx();
  g.y(GetBlockIdx() * 16) = Scratch() + table[g.n];
}

extern "C" __global__ __aicore__ void run(GM_ADDR x, GM_ADDR y, int32_t which, int64_t n) {
  constexpr void (*cases[])(Given&) = {CASES};
  Given given{n, ascops::Global<int32_t>(x), ascops::Global<int32_t>(y)};
  cases[which](given);
}
