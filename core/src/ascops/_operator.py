"""The operator interface: authors write rules, and this class stands between those and users."""

import copy
import dataclasses
import functools
import importlib
import inspect
import itertools
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from types import ModuleType
from typing import Any, ClassVar, NoReturn, Self

import numpy as np

from ascops import _platforms
from ascops._arguments import (
    as_tensors,
    bind_attrs,
    bind_inputs,
    describe,
    for_dtype_rule,
    for_shape_rule,
)
from ascops._call import Call, describe_out, prepare
from ascops._context import Target, current, target_for
from ascops._cpu import CpuBackend
from ascops._declaration import Attr, Input, Output
from ascops._dtypes import DType, as_dtype
from ascops._errors import (
    ArgumentError,
    DTypeError,
    PluginError,
    TilingError,
    naming,
    shown,
)
from ascops._families import Family, Planned, record
from ascops._given_plan import attrs_of, equal, outputs_of, require_same
from ascops._native import Caller
from ascops._plan import Frozen, Plan, own_scratch, validate
from ascops._platforms import Platform
from ascops._symbols import is_symbol
from ascops._tensors import Array, TensorDesc, TensorList, as_members, as_shape
from ascops.lists import apply, flatten, members

REQUIRED_RULES = ("infer_shape", "infer_dtype", "tiling")
_OPTIONAL_RULES = ("reads_strided", "check_values", "describe_outputs")
_ADAPTED = ("name", "inputs", "_checks_values")
_CACHE_SIZE = 256
_MOST_FAMILIES = 64
_CALL = inspect.signature(lambda *inputs, out=None, **attrs: None)
_FEW = 1 << 16  # More values than this are read only once their shapes have passed.


class Rule:
    """A method as its author wrote it. It is passed only the keywords that it asks for."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        parameters = inspect.signature(function).parameters.values()
        self.names = {parameter.name for parameter in parameters}
        self._takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)

    def wanted(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        return {k: v for k, v in keywords.items() if self._takes_all or k in self.names}


class Operator(Caller):
    """Subclass it to write an operator; call an instance to run one.

    `operator(*inputs, out=None, **attrs)` runs on the current back end and returns every output.
    `out` holds arrays to write to.

    A subclass declares its tensors and attributes, and defines `infer_shape`, `infer_dtype` and
    `tiling` as rules. A rule takes the inputs in order (None for an absent one) and, by keyword,
    the attributes that it names. The core has checked all of them against the declaration, and it
    puts the operator's name on the errors that a rule raises.
    """

    name: ClassVar[str] = "Operator"
    inputs: ClassVar[Sequence[Input]] = ()
    outputs: ClassVar[Sequence[Output]] = ()
    attrs: ClassVar[Sequence[Attr]] = ()
    variants: ClassVar[Sequence[str]] = ()
    """The names that its plans can have."""

    _rules: ClassVar[dict[str, Rule]] = {}
    _checks_values = True
    _calls: dict[bytes, Call]
    _families: dict[bytes, Family]
    _plans: Callable[..., Plan]

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)
        cls._rules = {
            name: Rule(getattr(cls, name))
            for name in (*REQUIRED_RULES, *_OPTIONAL_RULES)
            if getattr(cls, name) is not getattr(Operator, name)
        }

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._calls, self._families = {}, {}
        vars(self)["__signature__"] = _CALL
        self._plans = functools.lru_cache(_CACHE_SIZE)(self._plan)
        # Users reach the methods below, which call the rules of the same names.
        for name in REQUIRED_RULES:
            setattr(self, name, getattr(Operator, name).__get__(self))
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[()], dict[str, Any]]:
        return type(self), (), {key: vars(self)[key] for key in _ADAPTED if key in vars(self)}

    def __repr__(self) -> str:
        return f"<ascops operator {self.name}>"

    def adapted(self, name: str, /, *inputs: Input, check_values: bool = True) -> Self:
        """A copy for a front function, whose errors bear `name`.

        `inputs` replace the declarations of the same names. Turn `check_values` off only if the
        kernels are safe on any data.
        """
        given = {each.name: each for each in inputs}
        declared = tuple(given.pop(each.name, each) for each in self.inputs)
        if given:
            raise PluginError(f"{self.name} has no input {', '.join(given)} to adapt")
        other = copy.copy(self)
        vars(other).update(zip(_ADAPTED, (name, declared, check_values), strict=True))
        return other

    def infer_shape(self, /, *shapes: Any, **attrs: Any) -> tuple[Any, ...]:
        """The outputs' shapes, from the inputs'. -1 is an unknown size, (-2,) an unknown rank.

        For a value-dependent input, pass its array or list if you have it; the rule receives a
        `TensorDesc`. An absent output has None, and a list has a shape for each member.
        """
        with naming(self.name):
            pairs = bind_inputs(self.inputs, shapes)
            given = [
                None if value is None else for_shape_rule(each, value) for each, value in pairs
            ]
            return self._infer("infer_shape", given, attrs, as_shape)

    def infer_dtype(self, /, *dtypes: Any, **attrs: Any) -> tuple[Any, ...]:
        """The outputs' dtypes, from the inputs'. A list has one."""
        with naming(self.name):
            given = [
                None if value is None else for_dtype_rule(each, value)
                for each, value in bind_inputs(self.inputs, dtypes)
            ]
            return self._infer("infer_dtype", given, attrs, as_dtype)

    def tiling(self, /, *tensors: Any, **attrs: Any) -> Plan:
        """The plan for these arrays or `TensorDesc`s, on `platform=` or else the current platform.

        The rule receives `TensorDesc`s that have passed both kinds of inference.
        """
        with naming(self.name):
            platform = attrs.pop("platform", None)
            platform = current.get().platform if platform is None else _platforms.platform(platform)
            out = attrs.pop("out", None) if "describe_outputs" in self._rules else None
            return self._tile(as_tensors(self.inputs, tensors), platform, attrs, out)

    def launch(
        self, plan: Plan, inputs: Sequence[Any], outputs: Sequence[Any]
    ) -> tuple[Array, ...]:
        """Run a plan on the current back end. It must be the plan that these arrays would get."""
        with naming(self.name):
            if not (isinstance(plan, Plan) and equal(plan.operator, self.name)):
                raise TilingError(f"plan must come from {self.name}'s tiling: it is {shown(plan)}")
            for name, arrays in (("inputs", inputs), ("outputs", outputs)):
                if not isinstance(arrays, list | tuple):
                    raise ArgumentError(f"{name} must be a tuple of arrays: it is {shown(arrays)}")
            target = target_for(current.get().backend, _platforms.platform(plan.platform))
            return self._launch(target, plan, tuple(inputs), tuple(outputs))

    def reads_strided(self, /, *tensors: Any, **attrs: Any) -> Collection[str]:
        """An optional rule: which inputs the kernel reads as they lie. The core copies the rest.

        It receives `TensorDesc`s, whose strides are never negative.
        """
        return ()

    def check_values(self, /, *arrays: Any, **attrs: Any) -> None:
        """An optional rule, run before every launch: refuse data that a kernel must never see."""

    def describe_outputs(self, /, *tensors: Any, **attrs: Any) -> tuple[Any, ...]:
        """An optional rule, for outputs that depend on the `platform` or on the caller's `out`.

        In a plan it takes the place of both kinds of inference, and `tiling` gets its result as
        `out`. Inputs, `out` and the result are each a `TensorDesc`, a `TensorList` or None.
        """
        raise NotImplementedError

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Typical inputs and attributes, for `ascops run`."""
        raise ArgumentError(f"{self.name} has no built-in example; pass its inputs")

    def reference(self, /, *inputs: Any, **attrs: Any) -> tuple[Any, ...]:
        """The outputs in float64, from `reference` in the module of that name."""
        with naming(self.name):
            arrays = self._arrays(inputs)
            plan = self._tile(arrays, _platforms.HOST, attrs)
            rule = Rule(self.companion("reference").reference)
            with np.errstate(all="ignore"):
                results = rule.function(*arrays, **rule.wanted(plan.attrs))
            return tuple(
                apply(np.asarray, each) if isinstance(t, TensorList) else t and np.asarray(each)
                for t, each in zip(plan.outputs.values(), results, strict=True)
            )

    def companion(self, name: str) -> ModuleType:
        """A module beside the operator's definition: reference, cases or benchmarks."""
        module = re.sub(r"[^.]*$", name, type(self).__module__, count=1)
        try:
            return importlib.import_module(module)
        except ModuleNotFoundError as error:
            if error.name != module:
                raise
            raise PluginError(f"{self.name} has no {name}: there is no module {module}") from None

    def _start(self) -> tuple[object, object, Callable[[], Target], int, int, bool]:
        """What the base class needs to look a call up."""
        in_place = sum(each.in_place << i for i, each in enumerate(self.inputs))
        by_value = sum(each.value_dependent << i for i, each in enumerate(self.inputs))
        return self._calls, self._families, current.get, in_place, by_value, bool(self._lists())

    def _lists(self) -> set[str]:
        return {each.name for side in (self.inputs, self.outputs) for each in side if each.is_list}

    def _prepare(
        self,
        key: bytes | None,
        family: bytes | None,
        sizes: bytes,
        target: Target,
        inputs: tuple[Any, ...],
        out: tuple[Any, ...] | None,
        keywords: Mapping[str, Any] | None,
        expected: Plan | None,
    ) -> Call:
        """For a kind of call that the base class has not seen, or cannot describe in a key."""
        attrs = {name: value for name, value in (keywords or {}).items() if name != "out"}
        arrays = self._arrays(inputs)
        if expected is None:
            plan = self._tile(arrays, target.platform, attrs, out)
        else:
            plan = self._tile(arrays, target.platform, attrs_of(expected), outputs_of(expected))
            require_same(expected, plan)
        check = None
        if self._checks_values and (rule := self._rules.get("check_values")):
            check = functools.partial(rule.function, self, **rule.wanted(plan.attrs))
        call = prepare(self, (target, expected), plan, inputs, arrays, out, check)
        if key is not None:
            if len(self._calls) >= _CACHE_SIZE:
                self._calls.clear()
            self._calls[key] = call
        # Another back end's work for a plan is its own, and only the caller knows `out`.
        if family and type(target.backend) is CpuBackend and "describe_outputs" not in self._rules:
            planned = Planned(self.inputs, inputs, arrays, out or (), plan, call)
            self._record(family, memoryview(sizes).cast("q").tolist(), planned)
        return call

    def _record(self, key: bytes, sizes: list[int], planned: Planned) -> None:
        family = self._families.get(key)
        if family is None or family.is_stale:
            if len(self._families) >= _MOST_FAMILIES:
                self._families.clear()
            family = self._families[key] = Family.starting_with(sizes, planned.call.scope)
        if family.wants_recording(sizes):
            platform, attrs = planned.plan.platform, planned.plan.attrs
            record(family, sizes, planned, lambda each: self._plan(each, platform, attrs, None))

    def _raise(self, error: BaseException) -> NoReturn:
        with naming(self.name):
            raise error

    def _apply(self, name: str, inputs: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        rule = self._rules[name]
        return rule.function(self, *inputs, **rule.wanted(keywords))

    def _infer(
        self, name: str, inputs: list[Any], attrs: Mapping[str, Any], check: Callable[..., Any]
    ) -> tuple[Any, ...]:
        attrs = bind_attrs(self.attrs, attrs, needed=self._rules[name].names.__contains__)
        results = self._apply(name, inputs, attrs)
        if not isinstance(results, tuple | list) or len(results) != len(self.outputs):
            raise PluginError(f"{name} must return one item for each output: it gave {results!r}")
        absent = {e.name for e, value in zip(self.inputs, inputs, strict=True) if value is None}
        lists = self._lists() if name == "infer_shape" else ()

        def checked(output: Output, result: Any) -> Any:
            if output.name in absent or (output.optional and result is None):
                return None
            if output.name in lists:
                return tuple(check(*each) for each in as_members(output.name, result).items())
            return check(output.name, result)

        return tuple(map(checked, self.outputs, results))

    def _arrays(self, inputs: Sequence[Any]) -> list[Any]:
        arrays = as_tensors(self.inputs, inputs)
        named = {each.name: array for each, array in zip(self.inputs, arrays, strict=True)}
        for name, array in flatten(named).items():
            if isinstance(array, TensorDesc):
                raise ArgumentError(f"{name} must have data: it is a description, {array}")
        return arrays

    def _tile(
        self, tensors: Sequence[Any], platform: Platform, attrs: Mapping[str, Any], out: Any = None
    ) -> Plan:
        pairs = list(zip(self.inputs, tensors, strict=True))
        asked = describe_out(self.outputs, out) if "describe_outputs" in self._rules else None
        many = any(each.value_dependent and t is not None and t.size > _FEW for each, t in pairs)
        if many and asked is None:
            self.infer_shape(*(apply(lambda each: each.shape, t) for t in tensors), **attrs)
        described = tuple(None if t is None else describe(each, t) for each, t in pairs)
        bound = Frozen(bind_attrs(self.attrs, attrs))
        # Hashing would pin the sizes of a plan that is being recorded, and take -0.0 for 0.0.
        shapes = (each.shape for tensor in described for each in members(tensor))
        is_key = not any(map(is_symbol, itertools.chain(*shapes))) and not any(
            type(value) is float and repr(value) == "-0.0" for value in bound.values()
        )
        return (self._plans if is_key else self._plan)(described, platform, bound, asked)

    def _inferred(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any]) -> tuple[Any, ...]:
        dtypes = self.infer_dtype(*inputs.values(), **attrs)
        for each in self.inputs:
            tensor, model = inputs[each.name], inputs.get(each.like or "")
            if tensor and model and tensor.dtype != model.dtype:
                raise DTypeError(
                    f"{each.name} must have the dtype of {each.like}: "
                    f"{each.name} is {tensor.dtype}, {each.like} is {model.dtype}"
                )
        shapes = self.infer_shape(*inputs.values(), **attrs)
        lists = self._lists()
        return tuple(
            None if shape is None else _output(shape, dtype, each.name in lists)
            for each, shape, dtype in zip(self.outputs, shapes, dtypes, strict=True)
        )

    def _plan(
        self,
        tensors: tuple[Any, ...],
        platform: Platform,
        attrs: Mapping[str, Any],
        asked: tuple[Any, ...] | None,
    ) -> Plan:
        inputs = {each.name: tensor for each, tensor in zip(self.inputs, tensors, strict=True)}
        keywords = {**attrs, "platform": platform}
        if asked is None:
            described = self._inferred(inputs, attrs)
        else:
            described = self._apply("describe_outputs", tensors, {**keywords, "out": asked})
            keywords["out"] = described
        kept = (
            self._apply("reads_strided", tensors, attrs) if "reads_strided" in self._rules else ()
        )
        for name, tensor in inputs.items():
            if tensor and tensor.strides and name not in kept:
                inputs[name] = dataclasses.replace(tensor, strides=None)
        outputs = {each.name: t for each, t in zip(self.outputs, described, strict=True)}
        plan: Plan = dataclasses.replace(
            self._apply("tiling", list(inputs.values()), keywords),
            operator=self.name,
            platform=platform,
            inputs=Frozen(inputs),
            outputs=Frozen(outputs),
            attrs=attrs,
        )
        plan = dataclasses.replace(plan, scratch=own_scratch(plan), fills=Frozen(plan.fills))
        if self.variants and plan.variant not in self.variants:
            raise PluginError(f"the plan's variant, {plan.variant!r}, is not among its `variants`")
        validate(plan)
        return plan


def _output(shape: Any, dtype: DType, is_list: bool) -> TensorDesc | TensorList:
    if is_list:
        return TensorList(TensorDesc(each, dtype) for each in shape)
    return TensorDesc(shape, dtype)
