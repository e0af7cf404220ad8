// The Python module. _runtime.pyi gives the shapes of its arguments.
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <dlfcn.h>

#include "machine.h"

namespace ascops::checker {
namespace {

constexpr char kCapsule[] = "ascops_devkit.checker.library";

struct Release {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Reference = std::unique_ptr<PyObject, Release>;

// A Python exception is set.
struct Raised {};

template <typename T>
T Checked(T result) {
  if (!result) throw Raised{};
  return result;
}

template <typename Items, typename Convert>
PyObject* ListOf(const Items& items, Convert convert) {
  Reference list(Checked(PyList_New(0)));
  for (const auto& item : items) {
    Checked(PyList_Append(list.get(), Reference(Checked(convert(item))).get()) == 0);
  }
  return list.release();
}

template <typename Visit>
void EachItem(PyObject* items, Visit visit) {
  const Reference tuple(Checked(PySequence_Tuple(items)));
  for (Py_ssize_t i = 0; i < PyTuple_Size(tuple.get()); ++i) visit(PyTuple_GetItem(tuple.get(), i));
}

// A library stays loaded for good, like an extension module.
PyObject* Load(PyObject* arguments) {
  const char *path, *symbol;
  Checked(PyArg_ParseTuple(arguments, "ys", &path, &symbol));
  void* const handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  auto* const entry = static_cast<Entry*>(handle ? dlsym(handle, symbol) : nullptr);
  if (!entry) {
    PyErr_SetString(PyExc_OSError, dlerror());
    return nullptr;
  }
  const std::vector<Parameter> parameters(entry->parameters, entry->parameters + entry->size);
  PyObject* const described = ListOf(parameters, [](const Parameter& each) {
    return Py_BuildValue("iNI", int(each.type), PyBool_FromLong(each.pointer), each.bytes);
  });
  return Py_BuildValue(
      "NN", PyCapsule_New(new Library{entry, ImageAround(entry)}, kCapsule, nullptr), described);
}

// Holds the buffers of Python objects until the run is over.
class Views {
 public:
  ~Views() {
    for (Py_buffer& view : views_) PyBuffer_Release(&view);
  }

  uint8_t* Hold(PyObject* object, int64_t bytes, bool writable) {
    if (object == Py_None) return nullptr;
    Py_buffer view;
    Checked(PyObject_GetBuffer(object, &view, writable ? PyBUF_WRITABLE : PyBUF_SIMPLE) == 0);
    views_.push_back(view);
    if (view.len != bytes) {
      PyErr_SetString(PyExc_ValueError, "a buffer does not have the stated size");
      throw Raised{};
    }
    return static_cast<uint8_t*>(view.buf);
  }

 private:
  std::deque<Py_buffer> views_;
};

Array ReadArray(PyObject* item, Views& views) {
  const char* name;
  int role;
  long long bytes;
  unsigned long long address;
  PyObject *data, *gaps, *members, *state;
  Checked(PyArg_ParseTuple(item, "siLOOOKO", &name, &role, &bytes, &data, &gaps, &members, &address,
                           &state));
  Array array{name, Role(role), views.Hold(data, bytes, Role(role) != Role::kInput), bytes,
              views.Hold(gaps, bytes, false)};
  array.address = address;
  array.state = views.Hold(state, bytes, true);
  EachItem(members, [&](PyObject* index) { array.members.push_back(PyLong_AsLong(index)); });
  Checked(!PyErr_Occurred());
  return array;
}

Launch ReadLaunch(PyObject* item) {
  PyObject *libraries[kKinds], *arguments, *declared;
  int auto_sync, has_barrier;
  unsigned long long key;
  Launch launch{};
  Checked(PyArg_ParseTuple(item, "(OO)Oi(ii)OKpp", &libraries[0], &libraries[1], &arguments,
                           &launch.blocks, &launch.cubes, &launch.vectors, &declared, &key,
                           &auto_sync, &has_barrier));
  for (int kind = 0; kind < kKinds; ++kind) {
    launch.libraries[kind] =
        static_cast<Library*>(Checked(PyCapsule_GetPointer(libraries[kind], kCapsule)));
  }
  launch.tiling_key = key, launch.auto_sync = auto_sync, launch.has_barrier = has_barrier;
  for (int space = 0; space < kSpaces; ++space) {
    const bool given = space < PyTuple_Size(declared);
    launch.declared_bytes[space] = given ? PyLong_AsLongLong(PyTuple_GetItem(declared, space)) : -1;
  }
  Checked(!PyErr_Occurred());
  EachItem(arguments, [&](PyObject* argument) {
    if (PyBytes_Check(argument)) {
      launch.arguments.push_back(
          {-1, {PyBytes_AsString(argument), size_t(PyBytes_Size(argument))}});
    } else {
      launch.arguments.push_back({int32_t(PyLong_AsLong(argument)), {}});
      Checked(!PyErr_Occurred());
    }
  });
  return launch;
}

PyObject* DescribeSite(const Site& site) {
  const std::vector<uint32_t> stack(site.stack.begin(),
                                    std::find(site.stack.begin(), site.stack.end(), 0));
  return Py_BuildValue("sIN", site.action, site.library, ListOf(stack, PyLong_FromUnsignedLong));
}

PyObject* Describe(const Timeline& timeline, const Sites& sites) {
  const auto region = [](const Timeline::Region& each) {
    return Py_BuildValue("LLIiIi", (long long)each.offset, (long long)each.bytes, each.queue,
                         each.position, each.made_at, int(each.space));
  };
  const auto link = [](const Timeline::Link& each) {
    return Py_BuildValue("IiI", each.wait, each.core, each.signal);
  };
  const auto block = [&](const Timeline::Block& each) {
    PyObject* const work = PyBytes_FromStringAndSize(
        reinterpret_cast<const char*>(each.work.data()), each.work.size() * sizeof(Work));
    return Py_BuildValue("NNN", work, ListOf(each.regions, region), ListOf(each.links, link));
  };
  const auto launch = [&](const auto& blocks) { return ListOf(blocks, block); };
  return Py_BuildValue("LNN", (long long)timeline.room, ListOf(timeline.launches, launch),
                       ListOf(sites.all(), DescribeSite));
}

PyObject* Describe(const Machine& machine) {
  const auto site = [&](SiteId id) { return DescribeSite(machine.sites()[id]); };
  const auto party = [&](const Party& each) {
    return Py_BuildValue("Nsisi", site(each.site), each.verb, each.core,
                         each.pipe == PIPE_ALL ? "" : PipeName(each.pipe), each.thread);
  };
  return ListOf(machine.findings(), [&](const Finding& each) {
    return Py_BuildValue("sssNsNLLLN", each.kind.c_str(), each.message.c_str(), each.fix.c_str(),
                         ListOf(each.parties, party), each.bytes.buffer.c_str(),
                         site(each.bytes.made_at), (long long)each.bytes.begin,
                         (long long)each.bytes.end, (long long)each.count,
                         PyBool_FromLong(each.warning));
  });
}

// It keeps the GIL: signal handlers, fibers and spare memory serve one run at a time.
PyObject* Run(PyObject* arguments) {
  const char* name;
  int arch, cores, max_threads, cube_cores, padded, strict;
  long long ub_bytes, simt_ub_bytes, l1, l0a, l0b, l0c, bias, room;
  PyObject *array_items, *launch_items;
  Checked(PyArg_ParseTuple(arguments, "(siiLLiiLLLLL)OOppL", &name, &arch, &cores, &ub_bytes,
                           &simt_ub_bytes, &max_threads, &cube_cores, &l1, &l0a, &l0b, &l0c, &bias,
                           &array_items, &launch_items, &padded, &strict, &room));
  Views views;
  Job job{{name, arch, cores, ub_bytes, simt_ub_bytes, max_threads, cube_cores, l1, l0a, l0b, l0c,
           bias},
          {},
          {},
          padded != 0,
          strict != 0};
  EachItem(array_items, [&](PyObject* item) { job.arrays.push_back(ReadArray(item, views)); });
  EachItem(launch_items, [&](PyObject* item) { job.launches.push_back(ReadLaunch(item)); });

  // If Python's handler of an interrupt does not raise, start again: nothing was written.
  for (bool interruptible = true;; interruptible = false) {
    {
      Machine machine(job);
      Timeline timeline{room};
      if (room >= 0) machine.Record(timeline);
      if (machine.Run(interruptible)) {
        return Py_BuildValue("NNN", Describe(machine),
                             room < 0 ? Py_NewRef(Py_None) : Describe(timeline, machine.sites()),
                             PyBool_FromLong(machine.finished()));
      }
    }
    Checked(PyErr_CheckSignals() == 0);
  }
}

template <PyObject* (*function)(PyObject*)>
PyObject* Method(PyObject*, PyObject* arguments) {
  try {
    return function(arguments);
  } catch (const Raised&) {
    return nullptr;
  } catch (const Timeline::Full&) {
    PyErr_SetNone(PyExc_BufferError);
    return nullptr;
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError,
                    "the checker has no memory to follow this run; use less data");
    return nullptr;
  }
}

PyObject* Pipes(PyObject*) { return ListOf(kPipeNames, PyUnicode_FromString); }

PyMethodDef methods[] = {{"pipes", Method<Pipes>, METH_NOARGS, nullptr},
                         {"load", Method<Load>, METH_VARARGS, nullptr},
                         {"run", Method<Run>, METH_VARARGS, nullptr},
                         {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_runtime", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace
}  // namespace ascops::checker

PyMODINIT_FUNC PyInit__runtime() { return PyModuleDef_Init(&ascops::checker::definition); }
