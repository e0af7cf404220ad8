// Checks few values in less time than NumPy takes to start.
#include <cmath>

#include "native.h"

namespace {

constexpr npy_intp kFew = 4096;

template <typename T, typename Bound>
bool Within(PyArrayObject* array, Bound least, Bound most, Bound other) {
  const T* const values = static_cast<const T*>(PyArray_DATA(array));
  bool within = true;
  for (npy_intp i = 0, count = PyArray_SIZE(array); i < count; ++i) {
    const Bound value = values[i];
    within &= ((least <= value) & (value <= most)) | (value == other);
  }
  return within;
}

}  // namespace

PyObject* SurelyWithin(PyObject*, PyObject* const* args, Py_ssize_t count) {
  if (count < 3 || count > 4 || !PyArray_Check(args[0])) {
    return PyErr_Format(PyExc_TypeError, "expected an array, two bounds and perhaps a number");
  }
  auto* const array = reinterpret_cast<PyArrayObject*>(args[0]);
  if (!PyArray_ISCARRAY_RO(array) || PyArray_SIZE(array) > kFew) Py_RETURN_FALSE;
  PyObject* const other = count == 4 && args[3] != Py_None ? args[3] : nullptr;
  const bool wide = PyArray_ITEMSIZE(array) == 8;
  bool within = false;
  if (PyArray_TYPE(array) == NPY_FLOAT32 || PyArray_TYPE(array) == NPY_FLOAT64) {
    const double least = PyFloat_AsDouble(args[1]), most = PyFloat_AsDouble(args[2]);
    const double also = other ? PyFloat_AsDouble(other) : NAN;
    within = (wide ? Within<double, double> : Within<float, double>)(array, least, most, also);
  } else if (PyArray_ISSIGNED(array) && PyArray_ITEMSIZE(array) >= 4) {
    const int64_t least = PyLong_AsLongLong(args[1]), most = PyLong_AsLongLong(args[2]);
    const int64_t also = other ? PyLong_AsLongLong(other) : least;
    within = (other || least <= most) &&
             (wide ? Within<int64_t, int64_t> : Within<int32_t, int64_t>)(array, least, most, also);
  }
  return PyErr_Occurred() ? nullptr : PyBool_FromLong(within);
}
