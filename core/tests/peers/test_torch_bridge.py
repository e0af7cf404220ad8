"""The bridge, on every installed operator."""

import gc
import weakref

import numpy as np
import pytest
import torch
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import is_concrete_int

import ascops
from ascops._arguments import as_tensors
from ascops.commands import snake_name
from ascops.lists import apply, members
from ascops.torch import as_array, as_tensor, borrow_array, call
from ascops.torch._registration import _register

every_operator = pytest.mark.parametrize("operator", ascops.operators(), ids=lambda op: op.name)


def example(operator):
    """The operator's example, with numbers and lists as arrays, and the same again as tensors."""
    inputs, attrs = operator.example()
    arrays = as_tensors(operator.inputs, inputs)
    tensors = [apply(lambda each: as_tensor(each.copy()), array) for array in arrays]
    pairs = zip(operator.inputs, tensors, strict=True)
    tensors = [list(members(tensor)) if each.is_list else tensor for each, tensor in pairs]
    dtypes = {attr.name for attr in operator.attrs if attr.type is np.dtype}
    keywords = {k: getattr(torch, np.dtype(v).name) if k in dtypes else v for k, v in attrs.items()}
    return arrays, attrs, tensors, keywords


def skip_if_it_cannot_compile(operator):
    if any(each.in_place for each in operator.inputs) and any(o.is_list for o in operator.outputs):
        pytest.skip("PyTorch cannot compile an operator that updates an input and returns a list")


def bridged(operator):
    return getattr(torch.ops.ascops, snake_name(operator.name))


def all_outputs(operator, tensors, results):
    results = iter(results if isinstance(results, tuple) else [results])
    inputs = {each.name: tensor for each, tensor in zip(operator.inputs, tensors, strict=True)}
    return [inputs[o.name] if o.name in inputs else next(results) for o in operator.outputs]


@pytest.mark.parametrize(
    ("name", "snake"),
    [
        ("BNInfer", "bn_infer"),
        ("CTCLossV2Grad", "ctc_loss_v2_grad"),
        ("InplaceApplyRMSProp", "inplace_apply_rms_prop"),
        ("Conv2DV2", "conv2d_v2"),
        ("Conv3DBackpropInputV2", "conv3d_backprop_input_v2"),
        ("V2Dropout", "v2_dropout"),
        ("ApplyCamePart1", "apply_came_part1"),
    ],
)
def test_names(name, snake):
    assert snake_name(name) == snake


@every_operator
@pytest.mark.parametrize("compiled", [False, True], ids=["eager", "compiled"])
def test_gives_the_operators_own_bits(operator, compiled):
    arrays, attrs, tensors, keywords = example(operator)
    op = bridged(operator)

    def function(*tensors):
        return op(*tensors, **keywords)

    if compiled:
        skip_if_it_cannot_compile(operator)
        torch.compiler.reset()
        function = torch.compile(function, backend="aot_eager", fullgraph=True, dynamic=True)
    outputs = all_outputs(operator, tensors, function(*tensors))
    for output, result in zip(outputs, operator(*arrays, **attrs), strict=True):
        for ours, expected in zip(members(output), members(result), strict=True):
            np.testing.assert_array_equal(as_array(ours), expected, strict=True)


@every_operator
def test_the_shape_only_kernel_leaves_the_first_size_symbolic(operator):
    _, _, tensors, keywords = example(operator)
    graph = make_fx(lambda *t: bridged(operator)(*t, **keywords), tracing_mode="symbolic")(*tensors)
    size = next(iter(graph.graph.nodes)).meta["val"].shape[0]
    # The length of a shape is a rank, which no graph leaves open.
    assert is_concrete_int(size) == (operator.inputs[0].name in ("shape", "input_size"))


@every_operator
def test_opcheck(operator):
    skip_if_it_cannot_compile(operator)
    _, _, tensors, keywords = example(operator)
    try:
        operator.companion("torch_autograd")
    except ascops.PluginError:
        pass
    else:
        # PyTorch takes no gradient for an operator that writes to an input.
        tensors[0].requires_grad_(not any(each.in_place for each in operator.inputs))
    outcome = torch.library.opcheck(bridged(operator), tuple(tensors), keywords)
    assert set(outcome.values()) == {"SUCCESS"}


@every_operator
def test_exactly_the_in_place_inputs_get_a_new_version(operator):
    _, _, tensors, keywords = example(operator)
    pairs = zip(operator.inputs, tensors, strict=True)
    given = [(each, t, t._version) for each, value in pairs for t in members(value)]
    bridged(operator)(*tensors, **keywords)
    assert [t._version > old for _, t, old in given] == [each.in_place for each, _, _ in given]


def test_autograd_never_misses_a_write():
    var, accum, grad = torch.ones(3, requires_grad=True), torch.zeros(3), torch.ones(3)
    arguments = (var, accum, torch.tensor(0.5), grad, torch.tensor(0.9))
    with pytest.raises(ascops.ArgumentError, match=r"KerasMomentum\].*no_grad.*var requires grad"):
        torch.ops.ascops.inplace_apply_keras_momentum(*arguments)
    assert var.tolist() == [1, 1, 1]
    loss = var.square().sum()
    with torch.no_grad():
        torch.ops.ascops.inplace_apply_keras_momentum(*arguments)
    assert var.tolist() == [0.5, 0.5, 0.5]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_missing_derivative_is_an_error():
    x, gamma = torch.randn(2, 8, requires_grad=True), torch.randn(8)
    y, _ = torch.ops.ascops.rms_norm(x, gamma)
    (dx,) = torch.autograd.grad(y.sum(), x, create_graph=True)
    with pytest.raises(RuntimeError, match="no autograd formula"):
        dx.sum().backward()
    with pytest.raises(ascops.ArgumentError, match="forward-mode"):
        torch.func.jvp(lambda x: call("rms_norm", x, gamma)[0], (x,), (x,))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16, torch.int64])
def test_tensors_and_arrays_share_memory(dtype):
    tensor = torch.arange(24).to(dtype).view(4, 6)[1:, ::2].T
    array = as_array(tensor)
    assert (array.ctypes.data, array.tolist()) == (tensor.data_ptr(), tensor.tolist())
    back = as_tensor(array)
    assert (back.data_ptr(), back.stride(), back.dtype) == (tensor.data_ptr(), (2, 6), dtype)


@pytest.mark.parametrize("convert", [as_array, borrow_array])
def test_an_array_keeps_its_memory_alive_and_no_longer(convert):
    tensor = torch.ones(3)
    array, alive = convert(tensor), weakref.ref(tensor.untyped_storage())
    tensor.set_(torch.zeros(5))
    del tensor
    gc.collect()
    assert (alive() is not None, array.tolist()) == (True, [1, 1, 1])
    del array
    assert alive() is None


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_only_an_array_that_is_kept_stops_its_tensor_from_resizing(dtype):
    x = torch.ones(2, 8, dtype=dtype)
    call("rms_norm", x, x[0])
    torch.ops.ascops.rms_norm(x, x[0])
    array = as_array(x.resize_(4, 8).fill_(2)[1:])
    for resize in (lambda: x.untyped_storage().resize_(0), lambda: x.resize_(1 << 20)):
        with pytest.raises(RuntimeError, match="not resizable"):
            resize()
    assert (array == 2).all()


@pytest.mark.parametrize("left", [0, 64, 124])
def test_a_view_that_reaches_past_its_storage_is_refused(left):
    view = torch.ones(4, 8)[2:]
    view.untyped_storage().resize_(left)
    for use in (as_array, lambda x: call("rms_norm", x, torch.ones(8))):
        with pytest.raises(ascops.ArgumentError, match=f"it needs 128 bytes, and has {left}"):
            use(view)


def test_a_function_with_its_own_forward_rule_may_take_arrays():
    class Twice(torch.autograd.Function):
        forward = staticmethod(lambda ctx, x: as_tensor(2 * as_array(x)))
        jvp = staticmethod(lambda ctx, tangent: 2 * tangent)

    with forward_ad.dual_level():
        y = Twice.apply(forward_ad.make_dual(torch.ones(1), torch.ones(1)))
        assert [each.item() for each in forward_ad.unpack_dual(y)] == [2, 2]


class Spy(ascops.CpuBackend):
    def __init__(self):
        super().__init__()
        self.addresses = []

    def prepare(self, operator, plan):
        run = super().prepare(operator, plan)

        def spy(arrays):
            self.addresses = [array.ctypes.data for array in arrays]
            run(arrays)

        return spy


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_kernel_works_on_the_tensors_themselves(dtype):
    x, gamma = torch.randn(4, 128, dtype=dtype)[:, :64], torch.randn(64, dtype=dtype)
    with ascops.using(spy := Spy()):
        outputs = torch.ops.ascops.rms_norm(x, gamma)
    assert spy.addresses == [tensor.data_ptr() for tensor in (x, gamma, *outputs)]
    assert gamma.resize_(4096).shape == (4096,)


def freed():
    tensor = torch.ones(2, 8)
    tensor.untyped_storage().resize_(0)
    return tensor


@pytest.mark.parametrize("route", [call, lambda name, *t: getattr(torch.ops.ascops, name)(*t)])
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (lambda: torch.ones(2, 8).double(), r"x is float64; cast it with x.to\(torch.float32\)"),
        (lambda: torch.ones(2, 8).to(torch.float8_e5m2), "x is torch.float8_e5m2"),
        (lambda: torch.ones(2, 8).to_sparse(), "x must be a dense tensor"),
        (lambda: torch.ones(2, 8, device="meta"), "x is on meta, gamma is on cpu"),
        (lambda: torch.ones(2, 7), r"gamma is \(8,\), x is \(2, 7\)"),
        (freed, "x must have elements that can be read: its memory has been freed"),
    ],
)
def test_bad_tensors(route, x, message):
    with pytest.raises(ascops.AscopsError, match=rf"\[RmsNorm\] .*{message}"):
        route("rms_norm", x(), torch.ones(8))


def test_a_negated_view_is_read_as_its_values():
    x, gamma = torch.randn(2, 8, dtype=torch.complex64).conj().imag, torch.ones(8)
    assert torch.equal(call("rms_norm", x, gamma)[0], call("rms_norm", x.clone(), gamma)[0])
    with pytest.raises(ascops.ArgumentError, match="negated"):
        as_array(x)


def test_meta_tensors_need_no_data():
    x, gamma = torch.empty(1 << 20, 1 << 16, device="meta"), torch.empty(1 << 16, device="meta")
    y, rstd = call("rms_norm", x.half(), gamma)
    assert (y.shape, y.dtype, y.is_meta) == (x.shape, torch.float16, True)
    assert (rstd.shape, rstd.dtype) == ((1 << 20, 1), torch.float32)


def test_sizes_that_depend_on_data_pass_through():
    def function(x, gamma):
        rows = x[x[:, 0] > 0]
        return call("rms_norm", rows, gamma)[0] + rows

    x, gamma = torch.randn(9, 8), torch.randn(8)
    compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
    assert torch.equal(compiled(x, gamma), function(x, gamma))


@pytest.mark.filterwarnings("ignore:.*torch.jit.trace")
def test_the_shortcut_hides_from_no_observer():
    x, gamma = torch.randn(2, 8), torch.randn(8)

    def function(x):
        return call("rms_norm", x, gamma)[0]

    assert "ascops.rms_norm" in make_fx(function)(x).code
    assert "ascops::rms_norm" in str(torch.jit.trace(function, x).graph)
    assert torch.equal(torch.vmap(function)(x), function(x))
    with torch.profiler.profile() as profile:
        function(x)
    assert "ascops::rms_norm" in {event.name for event in profile.events()}
    assert function(x.requires_grad_()).grad_fn is not None


def test_an_update_whose_result_is_absent_runs_once():
    calls = []

    class UpdateQuietly(ascops.Operator):
        inputs = (ascops.Input("x", ascops.FLOATS, in_place=True),)
        outputs = (ascops.Output("x"), ascops.Output("report", optional=True))

        def infer_shape(self, x):
            return x, None

        def infer_dtype(self, x):
            return x, x

        def check_values(self, x):
            calls.append(x.shape)

        def tiling(self, x):
            return ascops.Plan("empty")

    _register(UpdateQuietly())
    assert call("update_quietly", torch.ones(3)) is None
    assert calls == [(3,)]
