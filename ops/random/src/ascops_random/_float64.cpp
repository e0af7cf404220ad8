// TensorFlow's float64 stream of normals. Plain C++, since a vector core has no float64.
#include <Python.h>
#include <math.h>
#include <string.h>

#include "_stream/philox.h"

namespace {

double Uniform(uint32_t high, uint32_t low) {
  return static_cast<double>(uint64_t{high & 0xfffff} << 32 | low) * 0x1p-52;
}

void BoxMuller(ascops::Block block, double* z) {
  const double radius = sqrt(-2 * log(fmax(Uniform(block.w0, block.w1), 1e-7)));
  const double angle = 2 * M_PI * Uniform(block.w2, block.w3);
  z[0] = radius * sin(angle);
  z[1] = radius * cos(angle);
}

ascops::Block Counter(__uint128_t counter) {
  return {uint32_t(counter), uint32_t(counter >> 32), uint32_t(counter >> 64),
          uint32_t(counter >> 96)};
}

// One double for all elements, or one for each.
struct Operand {
  double operator[](Py_ssize_t i) const {
    double value;
    memcpy(&value, static_cast<const char*>(view.buf) + (view.len == 8 ? 0 : 8 * i), 8);
    return value;
  }

  Py_buffer view;
};

void Draw(const Py_buffer& y, uint64_t key, __uint128_t counter, const Operand& mean,
          const Operand& stdev) {
  const Py_ssize_t count = y.len / 8;
  for (Py_ssize_t at = 0; at < count; at += 4, counter += 2) {
    ascops::Block first = Counter(counter), second = Counter(counter + 1);
    ascops::Philox(first, second, key);
    double z[4];
    BoxMuller(first, z);
    BoxMuller(second, z + 2);
    for (Py_ssize_t i = at; i < at + 4 && i < count; ++i) {
      const double value = z[i - at] * stdev[i] + mean[i];
      memcpy(static_cast<char*>(y.buf) + 8 * i, &value, 8);
    }
  }
}

PyObject* Fill(PyObject*, PyObject* arguments) {
  Py_buffer y;
  Operand mean, stdev;
  unsigned long long key, low, high;
  if (!PyArg_ParseTuple(arguments, "w*K(KK)y*y*", &y, &key, &low, &high, &mean.view, &stdev.view)) {
    return nullptr;
  }
  const auto fits = [&](const Operand& each) {
    return each.view.len == 8 || each.view.len == y.len;
  };
  const bool valid = fits(mean) && fits(stdev);
  if (valid) {
    PyThreadState* const state = PyEval_SaveThread();
    Draw(y, key, __uint128_t{high} << 64 | low, mean, stdev);
    PyEval_RestoreThread(state);
  }
  PyBuffer_Release(&y);
  PyBuffer_Release(&mean.view);
  PyBuffer_Release(&stdev.view);
  if (!valid)
    return PyErr_Format(PyExc_ValueError, "an operand must hold one double, or as y does");
  return Py_BuildValue("");
}

PyMethodDef methods[] = {{"fill", Fill, METH_VARARGS, nullptr}, {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_float64", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__float64() { return PyModuleDef_Init(&definition); }
