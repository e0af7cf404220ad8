// The cube's numbers. They are worked out apart from the cpu back end's, so each checks the other.
#pragma once

#include "model/cube.h"

namespace ascops::checker {

// MultiplyPanels takes the rows of A in panels of the first, and the columns of B of the second.
// A panel has its values for k = 0, then those for k = 1, and so on.
constexpr int64_t kRowPanel = 4, kColumnPanel = 8;

// Writes `count` values, `stride` apart.
void ReadFactors(Type type, const uint8_t* data, int64_t count, double* values, int64_t stride);
double RoundToHf32(double value, int fraction_bits, AscendC::HF32TransMode ties);

// Gives the product by rows. A double holds each term exactly, and the sums of 8-bit integers too.
void MultiplyPanels(const double* a, const double* b, int64_t m, int64_t n, int64_t k, double* c);

// What Fixpipe does to each sum on its way.
struct SumConversion {
  Type to, from;
  bool scaled, relu;
  bool shifts;  // A scale may ask for an integer to be narrowed first.
  uint64_t control;
};
// `count` sums, each with its own scale. The results lie `pitch` bytes apart.
void ConvertSums(const SumConversion& conversion, const uint8_t* sums, const uint64_t* scales,
                 int64_t count, uint8_t* results, int64_t pitch);

}  // namespace ascops::checker
