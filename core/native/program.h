// A plan's launches, bound to their kernels once and then run with no further look-ups.
#pragma once

#include <string>
#include <vector>

#include "native.h"
#include "pool.h"

struct Step {
  pool::Kernel kernel;
  std::string arguments;  // Each byte is the index of a buffer.
  std::string tiling;
  long long cores;
  Py_ssize_t ub_bytes;
  bool cube;
};

struct Program {
  void AddScratch(Py_ssize_t bytes);

  std::vector<Step> steps;
  Py_ssize_t arrays;
  std::vector<Py_ssize_t> scratch;  // The buffers after the arrays: offsets, or -1 for null.
  Py_ssize_t workspace_bytes = 0;   // One allocation holds them all.
  int threads;
  std::shared_ptr<PyObject> refuse;
  int brief = false;
};

// What a function from MakeProgram runs; null for any other object.
const Program* ProgramOf(PyObject* run);

// `arrays` is a tuple. It gives None, or null with an error set.
PyObject* Run(const Program& program, PyObject* arrays);
