// TensorFlow's float64 stream of normals. Plain C++, since a vector core has no float64.
#include <Python.h>
#include <math.h>
#include <string.h>

#include <algorithm>

#include "../_shared/philox.h"

namespace {

using ascops::simd::BitCast;

double Uniform(uint32_t high, uint32_t low) {
  return static_cast<double>(int64_t{high & 0xfffff} << 32 | low) * 0x1p-52;
}

// The C library's logarithm and sine branch, and take most of the time. These series do not, so
// their loop vectorises. Each stops where its terms fall below 2^-56 of the sum.

template <int kTerms>
struct Series {
  template <typename Term>
  constexpr explicit Series(Term term) {
    for (int i = 0; i < kTerms; ++i) terms[i] = term(i);
  }

  double operator()(double x) const {
    double sum = terms[kTerms - 1];
#pragma GCC unroll 16
    for (int i = kTerms - 2; i >= 0; --i) sum = sum * x + terms[i];
    return sum;
  }

  double terms[kTerms] = {};
};

constexpr double Factorial(int n) { return n < 2 ? 1 : n * Factorial(n - 1); }

// For a positive, normal u = 2^e m, with m between sqrt(1/2) and sqrt(2).
double Log(double u) {
  constexpr Series<10> kAtanh([](int i) { return 2.0 / (2 * i + 3); });
  constexpr uint64_t kOne = BitCast<uint64_t>(1.0), kExponent = uint64_t{0xfff} << 52;
  const uint64_t bits = BitCast<uint64_t>(u);
  const uint64_t power = (bits + kOne - BitCast<uint64_t>(M_SQRT1_2)) & kExponent;
  const double e = BitCast<double>(BitCast<uint64_t>(0x1p52) | power >> 52) - (0x1p52 + 1023);
  const double f = BitCast<double>(bits - power + kOne) - 1, s = f / (2 + f);
  return e * M_LN2 + (f - s * (f - s * s * kAtanh(s * s)));  // ln(1 + f) = 2 atanh(s)
}

// For an angle from 0 to 2 pi.
void SinCos(double angle, double& sine, double& cosine) {
  constexpr Series<8> kSine([](int i) { return (i % 2 ? 1 : -1) / Factorial(2 * i + 3); });
  constexpr Series<9> kCosine([](int i) { return (i % 2 ? -1 : 1) / Factorial(2 * i); });
  // pi / 2 in two parts. The first ends in three zero bits, so its multiples here are exact.
  constexpr double kRightAngle = M_PI_2, kRest = 0x1.1a62633145c07p-54, kRounder = 0x1.8p52;
  const double shifted = angle * M_2_PI + kRounder, whole = shifted - kRounder;
  const double r = angle - whole * kRightAngle - whole * kRest;
  const uint64_t s = BitCast<uint64_t>(r + r * (r * r * kSine(r * r)));
  const uint64_t c = BitCast<uint64_t>(kCosine(r * r));
  const uint64_t quarters = BitCast<uint64_t>(shifted), swap = (s ^ c) & -(quarters & 1);
  sine = BitCast<double>(s ^ swap ^ quarters >> 1 << 63);
  cosine = BitCast<double>(c ^ swap ^ (quarters + 1) >> 1 << 63);
}

uint4 Counter(__uint128_t counter) {
  return {uint32_t(counter), uint32_t(counter >> 32), uint32_t(counter >> 64),
          uint32_t(counter >> 96)};
}

void Draw(const Py_buffer& y, uint64_t key, __uint128_t counter) {
  constexpr Py_ssize_t kTile = 64;
  const Py_ssize_t count = y.len / 8;
  for (Py_ssize_t at = 0; at < count; at += kTile) {
    double radii[kTile / 2], angles[kTile / 2], z[kTile];
    for (int i = 0; i < kTile / 2; i += 2, counter += 2) {
      uint4 blocks[] = {Counter(counter), Counter(counter + 1)};
      ascops::Philox(&blocks[0], &blocks[1], key);
      for (int j = 0; j < 2; ++j) {
        const double u = Uniform(blocks[j].x, blocks[j].y);
        radii[i + j] = u < 1e-7 ? 1e-7 : u;
        angles[i + j] = 2 * M_PI * Uniform(blocks[j].z, blocks[j].w);
      }
    }
    for (double& each : radii) each = sqrt(-2 * Log(each));
    for (int i = 0; i < kTile / 2; ++i) {
      double sine, cosine;
      SinCos(angles[i], sine, cosine);
      z[2 * i] = radii[i] * sine;
      z[2 * i + 1] = radii[i] * cosine;
    }
    memcpy(static_cast<char*>(y.buf) + 8 * at, z, 8 * std::min(kTile, count - at));
  }
}

PyObject* Fill(PyObject*, PyObject* arguments) {
  Py_buffer y;
  unsigned long long key, low, high;
  if (!PyArg_ParseTuple(arguments, "w*K(KK)", &y, &key, &low, &high)) return nullptr;
  PyThreadState* const state = PyEval_SaveThread();
  Draw(y, key, __uint128_t{high} << 64 | low);
  PyEval_RestoreThread(state);
  PyBuffer_Release(&y);
  return Py_BuildValue("");
}

PyMethodDef methods[] = {{"fill", Fill, METH_VARARGS, nullptr}, {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "float64", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit_float64() { return PyModuleDef_Init(&definition); }
