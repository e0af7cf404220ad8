"""What only a new process can show: plugins at import, and threads."""

import os
import subprocess
import sys
import textwrap

import pytest

STRANGERS = """
import functools
import numpy as np
from ascops import FLOATS, Attr, Input, Operator, Output, Plan
from ascops.lists import members

class Plain(Operator):
    '''Runs on the back end below.'''
    inputs = (Input("x", FLOATS),)
    outputs = (Output("y"),)
    def infer_shape(self, x): return (x,)
    def infer_dtype(self, x): return (x,)
    def tiling(self, x, *, platform): return Plan("empty")

class Everything(Plain):
    inputs = (
        Input("skipped", FLOATS, optional=True),
        Input("x", FLOATS),
        Input("total", FLOATS, in_place=True),
        Input("extra", FLOATS, optional=True),
    )
    outputs = (Output("total"), Output("y"))
    attrs = (
        Attr("label", str, default='say "hi"'),
        Attr("times", int),
        Attr("steps", tuple, default=(1, -2)),
        Attr("flag", bool, default=True),
        Attr("kind", np.dtype, default="bfloat16"),
    )
    def infer_shape(self, skipped, x, total, extra): return total, (2 * x[0], *x[1:])
    def infer_dtype(self, skipped, x, total, extra, *, kind): return total, kind
    def tiling(self, *tensors, platform): return Plan("empty")

class Hashes(Plain):
    def infer_shape(self, x): return (functools.cache(tuple)(x),)

class Sparse(Plain):
    inputs = (Input("x", FLOATS), Input("total", FLOATS, in_place=True, optional=True))
    outputs = (Output("total"), Output("y"), Output("z", optional=True))
    attrs = (Attr("wanted", bool),)
    def infer_shape(self, x, total, *, wanted): return total, x, x if wanted else None
    def infer_dtype(self, x, total): return total, x, x
    def tiling(self, x, total): return Plan("empty")

class Many(Plain):
    inputs = (Input("xs", FLOATS, is_list=True), Input("more", FLOATS, is_list=True, optional=True))
    outputs = (Output("ys", is_list=True), Output("zs", is_list=True, optional=True))
    def infer_shape(self, xs, more): return [(2 * x[0],) for x in xs], more
    def infer_dtype(self, xs, more): return xs, more
    def tiling(self, xs, more): return Plan("empty")

class Step(Many):
    inputs = (
        Input("params", FLOATS, is_list=True, in_place=True),
        Input("state", FLOATS, is_list=True, in_place=True, optional=True),
    )
    outputs = (Output("params"), Output("state"), Output("norm"))
    def infer_shape(self, params, state): return params, state, ()
    def infer_dtype(self, params, state): return params, state, params

class Both(Step):
    outputs = (Output("params"), Output("state"), Output("ys", is_list=True))
    def infer_shape(self, params, state): return params, state, params

class Name(Plain): pass
class Größe(Plain): pass
class Twice(Plain): pass

class Fill(ascops.Backend):
    name, platforms = "fill", ("host",)
    def prepare(self, operator, plan):
        def run(arrays):
            for name, array in zip(plan.tensors, arrays):
                for member in members(array) if name in plan.outputs else ():
                    member[...] = plan.attrs.get("times", 7)
        return run

@ascops.hookimpl
def ascops_operators():
    lists = [Both(), Many(), Step()]
    return [Everything(), Größe(), Hashes(), Name(), Plain(), Sparse(), Twice(), Twice(), *lists]

@ascops.hookimpl
def ascops_backends():
    return [Fill()]
"""


def run(code, *paths, **environment):
    code = f"import sys; sys.path[:0] = {list(map(str, paths))}\n{textwrap.dedent(code)}"
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def test_absent_tensors(install, tmp_path):
    install("strangers", STRANGERS)
    run(
        """
        import torch, ascops, ascops.torch
        sparse = torch.ops.ascops.sparse

        def function(x, total, wanted):
            y, z = sparse(x, total, wanted=wanted)
            return y + 1, z

        compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
        with ascops.using("fill"):
            for call in (function, compiled):
                y, z = call(torch.ones(2), None, False)
                assert (y.tolist(), z) == ([8, 8], None)
                y, z = call(torch.ones(2), total := torch.ones(2), True)
                assert z.tolist() == total.tolist() == [7, 7]
            assert sparse(torch.ones(2, device="meta"), wanted=False)[1] is None
        """,
        tmp_path,
    )


def test_lists(install, tmp_path):
    install("strangers", STRANGERS)
    run(
        """
        import pytest, torch, ascops, ascops.torch
        from torch._dynamo.testing import CompileCounterWithBackend
        ops = torch.ops.ascops

        def function(params, state):
            norm = ops.step(params, []) + ops.step(params, state)
            ys, zs = ops.many(params, [])
            return norm, ys[1] + 1, zs

        counter = CompileCounterWithBackend("aot_eager")
        compiled = torch.compile(function, backend=counter, fullgraph=True, dynamic=True)
        with ascops.using("fill"):
            for call, size in ((function, 2), (compiled, 3), (compiled, 6)):
                params, state = ([torch.ones(4, 5).T, torch.ones(size)] for _ in range(2))
                norm, y, zs = call(params, state)
                assert (norm.item(), y.tolist(), zs) == (14, [8] * 2 * size, [])
                assert all(each.eq(7).all() and each._version for each in params + state)
            assert counter.frame_count == 1
            assert [z.shape for z in ops.both(params, [])] == [(5, 4), (6,)]
            torch.library.opcheck(ops.step, (params, state))
            torch.library.opcheck(ops.many, (params, state))
            assert len(ascops.torch.call("many", params, state)[1]) == 2
            with pytest.raises(ascops.ArgumentError, match=r"params.1. requires grad"):
                ops.step([torch.ones(1), torch.ones(1, requires_grad=True)], [])
        meta = [torch.ones(3, device="meta"), torch.ones(1, device="meta")]
        assert [y.shape for y in ops.many(meta, [])[0]] == [(6,), (2,)]
        with pytest.raises(ascops.DTypeError, match="xs must have one dtype"):
            ops.many([meta[0], meta[1].half()], [])
        """,
        tmp_path,
    )


def test_strangers_operators(install, tmp_path):
    install("strangers", STRANGERS)
    install("ahead", "import ascops.torch")  # While the other plugins have yet to load.
    install("broken", "raise ImportError('no such library')")
    done = run(
        """
        import torch, ascops
        ascops.get("Plain")
        import ascops.torch
        from torch._dynamo.testing import CompileCounterWithBackend
        ops = torch.ops.ascops

        def function(x, total):
            return ops.everything(None, x, total, times=3)

        counter = CompileCounterWithBackend("aot_eager")
        compiled = torch.compile(function, backend=counter, fullgraph=True, dynamic=True)
        with ascops.using("fill"):
            for rows in (2, 5):
                y = compiled(torch.ones(rows, 4), total := torch.zeros(9))
                print(tuple(y.shape), y.dtype, y.unique().item(), total.unique().item())
            torch.library.opcheck(ops.hashes, (torch.ones(2, 3),))
            print(counter.frame_count, ops.plain(torch.ones(1)).item())
        print(ops.everything.default._schema)
        """,
        tmp_path,
    )
    assert done.stdout.splitlines() == [
        "(4, 4) torch.bfloat16 3.0 3.0",
        "(10, 4) torch.bfloat16 3.0 3.0",
        "1 7.0",
        "ascops::everything(Tensor? skipped, Tensor x, Tensor(a2!) total, Tensor? extra=None, *, "
        r'str label="say \"hi\"", int times, int[] steps=[1, -2], bool flag=True, '
        "ScalarType? kind=None) -> Tensor y",
    ]
    for culprit in ("operator Name from", "operator Größe from", "operator Twice from", "broken"):
        assert culprit in done.stderr


def test_nothing_imports_torch_unasked():
    assert (
        run("import ascops; ascops.operators(); print('torch' in sys.modules)").stdout == "False\n"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_kernels_run_on_pytorchs_threads_and_survive_a_fork():
    done = run(
        """
        import os, signal, numpy, torch
        from ascops.torch import as_array, call

        def new_threads():
            before = len(os.listdir("/proc/self/task"))
            results.append(as_array(call("rms_norm", x, gamma)[0]))
            assert numpy.array_equal(results[0], results[-1])
            return len(os.listdir("/proc/self/task")) - before

        torch.set_num_threads(3)
        x, gamma, results = torch.randn(1024, 1024).tanh(), torch.ones(1024), []
        print("shared", new_threads(), flush=True)
        if (child := os.fork()) == 0:
            signal.alarm(60)  # OpenMP would wait for ever for the parent's threads.
            print("child", new_threads(), flush=True)
            os._exit(0)
        print("status", os.waitpid(child, 0)[1])
        print("parent", new_threads())
        torch.set_num_threads(1)
        print("alone", new_threads())
        """,
        ASCOPS_NUM_THREADS="3",
    )
    assert done.stdout.splitlines() == ["shared 0", "child 2", "status 0", "parent 0", "alone 0"]


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
@pytest.mark.parametrize("most", [1, 2])
def test_pytorchs_number_of_threads_holds_in_a_new_thread_and_for_a_known_call(most):
    done = run(
        f"""
        import os, threading, numpy, ascops

        def count():
            before = len(os.listdir("/proc/self/task"))
            ascops.get("RmsNorm")(x, x[0])
            print(len(os.listdir("/proc/self/task")) - before, ascops.CpuBackend().usable_threads())

        x = numpy.ones((1024, 1024), numpy.float32)
        count()
        import torch
        torch.set_num_threads({most})
        threading.Thread(target=count).start()
        """,
        ASCOPS_NUM_THREADS="4",
        OMP_NUM_THREADS="4",
    )
    assert done.stdout.splitlines() == ["3 4", f"{most - 1} {most}"]


@pytest.mark.parametrize("forked", [False, True], ids=["pytorch's threads", "ours"])
def test_every_thread_flushes_subnormals_while_the_caller_does(forked):
    done = run(
        f"""
        import os, numpy, torch, ascops, ascops_conv
        if {forked} and os.fork():
            os._exit(os.wait()[1] != 0)
        torch.set_num_threads(3)
        x = numpy.full((8, 16, 64, 64), 1e-39, numpy.float32)
        ones = numpy.ones(16, numpy.float32)
        small, weight = numpy.full_like(x, 1e-20), numpy.full((1, 16, 1, 1), 1e-20, numpy.float32)
        for flush in (True, False, True):
            assert torch.set_flush_denormal(flush)
            (y,) = ascops.get("BNInfer")(x, ones, 0 * ones, 0 * ones, ones, epsilon=0)
            z = ascops_conv.deform_conv2d(small, numpy.zeros_like(x[:, :2]), weight)
            kept = [numpy.count_nonzero(each.view("i4")) / each.size for each in (y, z)]
            print(kept == [not flush] * 2)
        """,
        ASCOPS_NUM_THREADS="3",
    )
    assert done.stdout.split() == ["True"] * 3
