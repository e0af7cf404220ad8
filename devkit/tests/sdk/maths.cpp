// `maths NAME` applies one function to each 32-bit word of its input, and writes a word for each.
#include <stdio.h>
#include <string.h>

#include "simt_api/asc_bf16.h"
#include "simt_api/asc_fp16.h"
#include "simt_api/asc_simt.h"

// After those, since a kernel may include them in either order.
#include "kernel_operator.h"

// And this after ours.
#include <cmath>

namespace {

constexpr int kChunk = 4096;
alignas(64) uint32_t in[kChunk], out[kChunk];

template <typename From, typename Function>
void Each(Function function, int count) {
  using ascops::simd::BitCast;
  for (int i = 0; i < count; ++i) out[i] = BitCast<uint32_t>(function(BitCast<From>(in[i])));
}

template <typename T>
AscendC::LocalTensor<T> Tensor(void* data) {
  return AscendC::LocalTensor<T>({static_cast<uint8_t*>(data), sizeof(in), 0});
}

template <typename T>
void Narrow(int count) {
  alignas(64) static uint16_t narrow[2 * kChunk];
  Cast(Tensor<T>(narrow), Tensor<float>(in), AscendC::RoundMode::CAST_RINT, count);
  for (int i = 0; i < count; ++i) out[i] = narrow[i];
}

template <typename T>
void Widen(int count) {
  alignas(64) static uint16_t narrow[2 * kChunk];
  for (int i = 0; i < count; ++i) narrow[i] = in[i];
  Cast(Tensor<float>(out), Tensor<T>(narrow), AscendC::RoundMode::CAST_NONE, count);
}

// The place of element i among the floats that were dealt.
int Dealt(int i) {
  constexpr int kLanes = ascops::simd::kLanes;
  return (i & -2 * kLanes) + i % 2 * kLanes + i % (2 * kLanes) / 2;
}

void NarrowDealt(int count) {
  alignas(64) static float dealt[kChunk];
  alignas(64) static bfloat16_t narrow[kChunk];
  for (int i = 0; i < count; ++i) memcpy(dealt + Dealt(i), in + i, sizeof(float));
  ascops::engine::NarrowDealt(narrow, dealt, kChunk);
  for (int i = 0; i < count; ++i) out[i] = narrow[i].bits;
}

void WidenDealt(int count) {
  alignas(64) static float dealt[kChunk];
  alignas(64) static bfloat16_t narrow[kChunk];
  for (int i = 0; i < count; ++i) narrow[i].bits = in[i];
  ascops::engine::WidenDealt(dealt, narrow, kChunk);
  for (int i = 0; i < count; ++i) memcpy(out + i, dealt + Dealt(i), sizeof(float));
}

// The input begins with the key and the counter.
void Philox(int count) {
  const AscendC::PhiloxKey key = {in[0], in[1]};
  const AscendC::PhiloxCounter counter = {in[2], in[3], in[4], in[5]};
  AscendC::PhiloxRandom<10>(Tensor<uint32_t>(out), key, counter, count);
}

template <int which, typename Function>
float OneOf(Function function, float x) {
  float both[2];
  function(x, &both[0], &both[1]);
  return both[which];
}

struct Row {
  const char* name;
  void (*run)(int count);
};

// Flattened, as a kernel is.
#define ROW(name, statement) {name, [](int count) __attribute__((flatten)) { statement; }}
#define AS(name, From, formula) ROW(name, Each<From>([](From x) { return formula; }, count))
#define SIMT(function) AS(#function, float, function(x))
#define VECTOR(Call) ROW(#Call, AscendC::Call(Tensor<float>(out), Tensor<float>(in), count))
#define PAIR(function) [](float a, float* s, float* c) { function(a, s, c); }

const Row kRows[] = {
    SIMT(expf),
    SIMT(logf),
    SIMT(log1pf),
    SIMT(sqrtf),
    SIMT(rsqrtf),
    SIMT(sinf),
    SIMT(cosf),
    SIMT(sinpif),
    SIMT(cospif),
    SIMT(floorf),
    SIMT(__float2int_rz),
    SIMT(__float2int_rd),
    SIMT(__float2int_ru),
    SIMT(__float2int_rn),
    AS("sincosf.sine", float, OneOf<0>(PAIR(sincosf), x)),
    AS("sincosf.cosine", float, OneOf<1>(PAIR(sincosf), x)),
    AS("sincospif.sine", float, OneOf<0>(PAIR(sincospif), x)),
    AS("sincospif.cosine", float, OneOf<1>(PAIR(sincospif), x)),
    AS("fmaxf(x, 1)", float, fmaxf(x, 1.0f)),
    AS("fmaxf(1, x)", float, fmaxf(1.0f, x)),
    AS("fminf(x, 1)", float, fminf(x, 1.0f)),
    AS("fminf(1, x)", float, fminf(1.0f, x)),
    AS("__umulhi d2511f53", uint32_t, __umulhi(x, 0xd2511f53u)),
    AS("__umulhi cd9e8d57", uint32_t, __umulhi(x, 0xcd9e8d57u)),
    AS("__umulhi ffffffff", uint32_t, __umulhi(x, 0xffffffffu)),
    AS("__mulhi", int32_t, __mulhi(x, -123456789)),
    AS("__umul64hi", uint32_t, uint32_t(__umul64hi(x, 0xd2511f53cd9e8d57ull))),
    AS("__float2half", float, uint32_t{__float2half(x).bits}),
    AS("__float2bfloat16", float, uint32_t{__float2bfloat16(x).bits}),
    AS("__half2float", uint32_t, __half2float(__ushort_as_half(x))),
    AS("__bfloat162float", uint32_t, __bfloat162float(__ushort_as_bfloat16(x))),
    VECTOR(Exp),
    VECTOR(Ln),
    VECTOR(Sqrt),
    ROW("PhiloxRandom", Philox(count)),
    ROW("Cast to half", Narrow<half>(count)),
    ROW("Cast to bfloat16", Narrow<bfloat16_t>(count)),
    ROW("Cast from half", Widen<half>(count)),
    ROW("Cast from bfloat16", Widen<bfloat16_t>(count)),
    ROW("Dealt to bfloat16", NarrowDealt(count)),
    ROW("Dealt from bfloat16", WidenDealt(count)),
};

}  // namespace

int main(int, char** arguments) {
  for (const Row& row : kRows) {
    if (strcmp(row.name, arguments[1]) != 0) continue;
    while (const int count = fread(in, 4, kChunk, stdin)) {
      row.run(count);
      fwrite(out, 4, count, stdout);
    }
    return 0;
  }
  return 1;
}
