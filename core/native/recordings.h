// The arithmetic and the decisions of Python's planning, recorded for a family of calls.
#pragma once

#include "program.h"

// What a recording gives for one call's sizes.
struct Replay {
  Py_ssize_t recording;
  Program program;
  std::vector<npy_intp> shapes;  // Of each new output: its rank, and then its sizes.
};

// Null if planning would decide otherwise for these sizes than it did in any of the recordings.
// The result does not change while it is held.
std::shared_ptr<const Replay> Find(PyObject* recordings, const int64_t* sizes);
