// The key of the call cache. It holds everything about a call's arguments that the core checks or
// plans from, so a call whose key has been seen before needs none of that again.
#pragma once

#include "native.h"
#include "pile.h"

// A bit for each input.
struct Masks {
  unsigned long long in_place;
  unsigned long long by_value;
};

extern PyObject* out_name;  // The keyword, interned.

// Calls whose keys differ only in `sizes` form a family.
struct Kind {
  // False if the call can have no key. `out` is a tuple or None, and stands for that item of
  // `keywords`, which may be null. `target` and `plan` count by their addresses.
  bool Describe(PyObject* inputs, PyObject* out, PyObject* keywords, Masks masks, PyObject* target,
                PyObject* plan);

  PyObject* Key() const;
  PyObject* Family() const;

  Pile<char, 4096> bytes;
  size_t family_bytes = 0;  // The first so many are the family's key.

  // For each array, its shape and then its strides in elements, which are 0 if it is contiguous.
  // Values that decide a plan follow: the least, the most, their total, and the first eight.
  Pile<int64_t, 256> sizes;

  // Not if it takes more than the sizes to tell whether the written arrays overlap anything.
  bool has_family = true;
};
