"""Runs one case and judges what it wrote."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import ascops
from ascops import Operator, Plan, Platform, TensorList
from ascops.lists import apply, flatten, members
from ascops_devkit.testing._accuracy import Comparison, exactly, stat_rel_err
from ascops_devkit.testing._case import Case
from ascops_devkit.testing._layouts import CONTIGUOUS, Placed, poison


@dataclass(frozen=True)
class Outcome:
    description: tuple[str, ...]
    variant: str | None = None
    comparisons: Mapping[str, Comparison] = field(default_factory=dict)
    elements: int = 0
    faults: tuple[str, ...] = ()
    """What went wrong, apart from the outputs' values."""
    error: Exception | None = None

    @property
    def problems(self) -> list[str]:
        wrong = [f"{name}: {each.problem}" for name, each in self.comparisons.items() if not each]
        return [*self.faults, *wrong]


@dataclass(frozen=True)
class Trial:
    """A case, with where it runs and how its arrays lie."""

    operator: Operator
    case: Case
    platform: Platform
    layouts: Mapping[str, str] = field(default_factory=dict)
    """By tensor. An output that has none is left for the call to allocate."""
    over_input: bool = False
    """Whether an output that may be an input is that input."""

    def plan(self) -> Plan:
        return self.operator.tiling(*self.case.inputs, platform=self.platform, **self.case.attrs)

    def run(self) -> Outcome:
        """On the current back end."""
        description: tuple[str, ...] = ()
        try:
            plan = self.plan()
            inputs, out, placed = self._place(plan)
            description = self._describe(inputs, out)
            plan = self.operator.tiling(*inputs, platform=self.platform, **self.case.attrs)
            description += tuple(f"plan: {plan}".splitlines())
            with ascops.using(platform=self.platform):
                outputs = self.operator(*inputs, out=out, **self.case.attrs)
        except Exception as error:  # A slip in a tiling rule deserves a small case too.
            description = description or self._describe(list(self.case.inputs), ())
            return Outcome(description, faults=(f"{type(error).__name__}: {error}",), error=error)
        actual = tuple(apply(np.array, output) for output in outputs)
        faults = tuple(
            f"{name}: the call changed {'memory around it' if each.array.flags.writeable else 'it'}"
            for name, each in placed.items()
            if not each.is_intact()
        )
        comparisons = _judge(self.operator, self.case, plan, actual)
        elements = sum(each.size for each in plan.outputs.values() if each)
        return Outcome(description, plan.variant, comparisons, elements, faults)

    def _place(self, plan: Plan) -> tuple[list[Any], tuple[Any, ...], dict[str, Placed]]:
        sources = {name: name for name in plan.outputs if name in plan.inputs}
        for output in self.operator.outputs if self.over_input else ():
            source, wanted = plan.inputs.get(output.may_be or ""), plan.outputs[output.name]
            if source and wanted and (source.shape, source.dtype) == (wanted.shape, wanted.dtype):
                sources[output.name] = str(output.may_be)
        given = dict(zip(plan.inputs, self.case.inputs, strict=False))
        values = {
            name: value
            for name, value in given.items()
            if isinstance(value, np.ndarray) or isinstance(plan.inputs[name], TensorList)
        }
        for name, tensor in plan.outputs.items():
            if tensor and name in self.layouts and name not in sources:
                values[name] = apply(lambda each: poison(each.shape, each.dtype), tensor)
        placed, arrays = dict[str, Placed](), {}
        for name, value in values.items():
            written = name in plan.outputs or name in sources.values()
            layout = self.layouts.get(name, CONTIGUOUS)
            own = apply(functools.partial(Placed, layout=layout, written=written), value)
            placed |= flatten({name: own})
            arrays[name] = apply(lambda each: each.array, own)
        inputs = [arrays.get(name, value) for name, value in given.items()]
        return inputs, tuple(arrays.get(sources.get(name, name)) for name in plan.outputs), placed

    def _describe(self, inputs: list[Any], out: tuple[Any, ...]) -> tuple[str, ...]:
        named = dict(zip((each.name for each in self.operator.inputs), inputs, strict=False))
        lines = [f"{name}: {_show(value, values=True)}" for name, value in named.items()]
        for output, array in zip(self.operator.outputs, out, strict=False):
            if array is not None and output.name not in named:
                same = array is named.get(output.may_be or "")
                lines.append(f"out's {output.name}: {output.may_be if same else _show(array)}")
        lines += [f"{name} = {value}" for name, value in self.case.attrs.items()]
        return tuple(lines)


def assert_matches_reference(operator: Operator, /, *inputs: Any, **attrs: Any) -> None:
    """Run a case of your own on the current back end, and judge it as a generated one is judged.

    The inputs are copied, so those that the operator updates stay as they are.
    """
    layouts = {output.name: CONTIGUOUS for output in operator.outputs}
    with ascops.using() as target:
        outcome = Trial(operator, Case(*inputs, **attrs), target.platform, layouts).run()
    if outcome.problems:
        raise AssertionError("\n".join([*outcome.problems, *outcome.description]))


def _judge(
    operator: Operator, case: Case, plan: Plan, actual: tuple[Any, ...]
) -> dict[str, Comparison]:
    given = [*case.inputs, *[None] * (len(plan.inputs) - len(case.inputs))]
    arrays = [
        members(value)
        if isinstance(tensor, TensorList)
        else tensor and np.asarray(value, tensor.dtype)
        for value, tensor in zip(given, plan.inputs.values(), strict=True)
    ]
    module: object = None
    with contextlib.suppress(ascops.PluginError):  # Without one, the plain standard applies.
        module = operator.companion("cases")
    if hasattr(module, "expected"):
        expected = ask(module.expected, arrays, {**plan.attrs, "actual": actual})
    else:
        expected = operator.reference(*arrays, **plan.attrs)

    @functools.cache
    def allowances() -> Mapping[str, Any]:
        keywords = {**plan.attrs, "expected": expected}
        return ask(module.allowances, arrays, keywords) if hasattr(module, "allowances") else {}

    comparisons = {}
    for name, outputs, references in zip(plan.outputs, actual, expected, strict=True):
        exact = name in getattr(module, "EXACT", ())
        references = references if isinstance(outputs, tuple) else [references]
        for index, (label, got) in enumerate(flatten({name: outputs}).items()):
            comparisons[label] = (exactly if exact else stat_rel_err)(got, references[index])
            if not comparisons[label] and not exact and (allowed := allowances().get(name)):
                own = allowed[index] if isinstance(allowed, list | tuple) else allowed
                comparisons[label] = stat_rel_err(got, references[index], own)
    return comparisons


@np.errstate(all="ignore")
def ask(function: Callable[..., Any], inputs: list[Any], keywords: Mapping[str, Any]) -> Any:
    """Like an operator's rule, the function gets only the keywords that it names."""
    parameters = inspect.signature(function).parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return function(*inputs, **{k: v for k, v in keywords.items() if takes_all or k in parameters})


def _show(value: Any, *, values: bool = False) -> str:
    if any(isinstance(each, np.ndarray) and each is not value for each in members(value)):
        return f"[{'; '.join(_show(each, values=values) for each in value)}]"
    if not isinstance(value, np.ndarray):
        return repr(value)
    text = f"{value.dtype} {value.shape}"
    if not value.flags.c_contiguous:
        text += f" with byte strides {value.strides}"
    if not value.flags.aligned:
        text += ", unaligned"
    if values and 0 < value.size <= 8:
        text += f" = [{', '.join(map(str, value.flat))}]"
    return text
