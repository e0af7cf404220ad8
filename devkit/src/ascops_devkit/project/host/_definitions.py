"""What an `OpDef` and its registrations declare, read from the runtime's description."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ascops import KernelError
from ascops_devkit.project.host._types import DataType, data_type

Facts = Mapping[str, Any]

_MOST_ROWS = 50_000
_COLUMNS = {"dtypes": "DTYPE", "formats": "FORMAT"}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Literal["required", "optional", "dynamic"]
    value_dependent: bool
    """Whether inference and tiling may read an input's elements."""
    shape_from_compute: bool
    """Whether the kernel reports an output's shape."""
    follows_shape: str | None
    """The input whose shape an output takes, where nothing infers it."""


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str
    """As its builder is named: Bool, Int, Float, String, ListInt, ListListInt and so on."""
    required: bool
    default: Any
    """None if it is required and has none."""


@dataclass(frozen=True)
class Row:
    """Types and formats that go together, with one of each for every parameter."""

    inputs: tuple[DataType, ...]
    outputs: tuple[DataType, ...]
    input_formats: tuple[str, ...]
    """Such as "FORMAT_ND"."""
    output_formats: tuple[str, ...]
    init_values: tuple[int | float | None, ...]
    """For each output, its `InitValue`."""


@dataclass(frozen=True)
class Config:
    """An operator on one chip."""

    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    rows: tuple[Row, ...]
    options: Mapping[str, str]
    """From `ExtendCfgInfo`."""


@dataclass(frozen=True)
class Definition:
    name: str
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    attributes: tuple[Attribute, ...]
    private_attributes: tuple[Attribute, ...]
    """They follow the others, and no caller sets them."""
    chips: Mapping[str, Config]
    """By the name that `AddConfig` was given."""
    infers_dtypes: bool
    infers_shapes: bool
    """By a callback, or because every output follows an input."""
    infers_ranges: bool
    tiles: bool
    launches_empty: bool
    """Whether the kernel is launched even if all outputs are empty."""


def definition(facts: Facts) -> Definition:
    inputs, outputs = _parameters(facts, facts["inputs"], facts["outputs"])
    follows = bool(outputs) and all(each.follows_shape for each in outputs)
    chips = facts["chips_apart"] | facts["chips"]  # AddConfig overrides the macro.
    return Definition(
        name=facts["name"],
        inputs=inputs,
        outputs=outputs,
        attributes=tuple(map(_attribute, facts["attributes"])),
        private_attributes=tuple(map(_attribute, facts["private_attributes"])),
        chips={chip: _config(facts, chip, each) for chip, each in chips.items()},
        infers_dtypes=facts["infers_dtypes"],
        infers_shapes=facts["infers_shapes"] or follows,
        infers_ranges=facts["infers_ranges"],
        tiles=facts["tiles"],
        launches_empty=facts["launches_empty"],
    )


def _attribute(facts: Facts) -> Attribute:
    kind, required = facts.get("type", "Int"), facts.get("kind", "required") == "required"
    zero = {"Bool": False, "Int": 0, "Float": 0.0, "String": ""}.get(kind, [])
    return Attribute(
        facts["name"], kind, required, facts.get("default", None if required else zero)
    )


def _parameters(
    op: Facts, inputs: Sequence[Facts], outputs: Sequence[Facts]
) -> tuple[tuple[Parameter, ...], tuple[Parameter, ...]]:
    def parameter(facts: Facts, read: bool, computed: bool) -> Parameter:
        return Parameter(
            name=facts["name"],
            kind=facts.get("kind", "required"),
            value_dependent=read or facts.get("value_dependent", False),
            shape_from_compute=computed or facts.get("shape_from_compute", False),
            follows_shape=_followed(facts, "SHAPE"),
        )

    return (
        tuple(parameter(each, i in op["read"], False) for i, each in enumerate(inputs)),
        tuple(parameter(each, False, i in op["computed"]) for i, each in enumerate(outputs)),
    )


def _followed(facts: Facts, what: str) -> str | None:
    name: str | None = facts.get(f"follows_{what}") or facts.get("follows_ALL")
    return name


def _config(op: Facts, chip: str, config: Facts) -> Config:
    def merged(side: str) -> list[Facts]:
        general = {each["name"]: each for each in op[side]}
        for own in config[side]:
            kept = dict(general.get(own["name"], {}))
            for column, what in _COLUMNS.items():
                if column in own:  # A list of its own ends its following of another's.
                    kept.pop(f"follows_{what}", None)
            general[own["name"]] = kept | own
        return list(general.values())

    inputs, outputs = merged("inputs"), merged("outputs")
    rows = _rows(f"{op['name']} on {chip}", inputs, outputs)
    return Config(*_parameters(op, inputs, outputs), rows, config["options"])


def _rows(where: str, inputs: Sequence[Facts], outputs: Sequence[Facts]) -> tuple[Row, ...]:
    """Position n of every list makes a row, and each `...List` combines with all of them."""
    every = [*inputs, *outputs]
    sources = {
        column: [_source(where, every, len(inputs), at, column) for at in range(len(every))]
        for column in _COLUMNS
    }
    lists = {(at, c): every[at][c] for c in _COLUMNS for at in sources[c] if every[at].get(c)}
    free = {key: values for key, values in lists.items() if every[key[0]][f"{key[1]}_combine"]}
    fixed = {key: values for key, values in lists.items() if key not in free}
    # Only the dtypes count the rows. Projects give too many or too few formats, all of them ND.
    lengths = {len(values) for (_, column), values in fixed.items() if column == "dtypes"}
    positions = min(lengths) if lengths else max(map(len, fixed.values()), default=1)
    if (count := positions * math.prod(map(len, free.values()))) > _MOST_ROWS:
        raise KernelError(f"{where} has {count:,} rows of types, and the most is {_MOST_ROWS:,}")

    rows = []
    for position, picks in itertools.product(range(positions), itertools.product(*free.values())):
        values = {key: _at(each, position) for key, each in fixed.items()}
        values |= dict(zip(free, picks, strict=True))
        dtypes = tuple(data_type(*values[at, "dtypes"]) for at in sources["dtypes"])
        formats = tuple(values.get((at, "formats"), "FORMAT_ND") for at in sources["formats"])
        starts = tuple(_at(each.get("init_values") or [None], position) for each in outputs)
        split = len(inputs)
        rows.append(Row(dtypes[:split], dtypes[split:], formats[:split], formats[split:], starts))
    return tuple(dict.fromkeys(rows))


def _at(values: Sequence[Any], position: int) -> Any:
    return values[min(position, len(values) - 1)]


def _source(where: str, every: Sequence[Facts], inputs: int, at: int, column: str) -> int:
    """The parameter whose list this one uses: itself, or the input at the end of its `Follow`s."""
    names = [each["name"] for each in every[:inputs]]
    start = at
    for _ in every:
        name = _followed(every[at], _COLUMNS[column])
        if name is None or (every[at].get(column) and name not in names):
            if column == "formats" or every[at].get(column):
                return at
            break
        if name not in names:
            raise KernelError(f"{where}: {every[at]['name']} follows {name}, which is no input")
        at = names.index(name)
    raise KernelError(f"{where}: {every[start]['name']} has no list of dtypes, and follows none")
