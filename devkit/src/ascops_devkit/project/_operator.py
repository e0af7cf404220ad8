"""A project as an `ascops.Operator`."""

import functools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import ascops
from ascops import ArgumentError, Plan, Platform, TensorDesc, TensorList
from ascops.lists import members
from ascops_devkit._errors import HostBuildError
from ascops_devkit.checker._arguments import as_defines, as_include_dirs, check_includable
from ascops_devkit.checker._backend import check_bool
from ascops_devkit.project._chip import UNKNOWN, Chip
from ascops_devkit.project._declaration import (
    ProjectAttr,
    Row,
    declare_attrs,
    declare_inputs,
    declare_outputs,
)
from ascops_devkit.project._layout import SOCS, Project, only_project
from ascops_devkit.project._loading import load_chips


def load_project(
    path: str | os.PathLike[str] | Project,
    include_dirs: Sequence[str | os.PathLike[str]] = (),
    *,
    defines: Mapping[str, str | int] | None = None,
    name: str | None = None,
    trust_out: bool = False,
) -> "ProjectOperator":
    """The operator in a folder; `name` picks one of several. It runs under the `checked` back end.

    This compiles and runs the project's host code, with your rights. `include_dirs` are header
    folders, or checkouts such as opbase. `defines` go to both the host code and the kernel.
    With `trust_out`, a call that gives every output's shape skips `InferShape`.
    """
    folders, macros = as_include_dirs(include_dirs), dict(as_defines(defines))
    project = path if isinstance(path, Project) else only_project(path, name)
    check_includable(project.definition)
    return ProjectOperator(project, folders, macros, check_bool("trust_out", trust_out))


class ProjectOperator(ascops.Operator):
    """Declared by a project's `OpDef`, and planned by its own inference and tiling."""

    attrs: ClassVar[Sequence[ProjectAttr]]

    def __init__(
        self,
        project: Project,
        include_dirs: tuple[Path, ...],
        defines: Mapping[str, str],
        trust_out: bool,
    ) -> None:
        self.project = project
        self._options, self._trusts_out = (include_dirs, defines, trust_out), trust_out
        try:
            definition, self._chips = load_chips(project, include_dirs, defines)
        except ascops.AscopsError as error:
            error.operator = project.name
            raise
        configs = [each.config for each in self._chips.values() if isinstance(each, Chip)]
        configs = configs or list(definition.chips.values())
        vars(self).update(
            name=project.name,
            inputs=declare_inputs(configs),
            outputs=declare_outputs(configs),
            attrs=declare_attrs(definition),
        )

    def __reduce__(self) -> Any:
        return type(self), (self.project, *self._options), super().__reduce__()[2]

    @property
    def chips(self) -> tuple[str, ...]:
        """The platforms that its `AddConfig` calls name."""
        return tuple(self._chips)

    def rows(self, chip: str | Platform) -> tuple[Row, ...]:
        return self._on(chip).rows

    def auto_sync(self, chip: str | Platform) -> bool:
        return self._on(chip).programs.rules.auto_sync

    def infers_shapes(self, chip: str | Platform) -> bool:
        return self._on(chip).definition.infers_shapes

    def plan(
        self,
        chip: str | Platform,
        inputs: Sequence[Any],
        attrs: Mapping[str, Any],
        row: Row | None = None,
        shapes: Sequence[Any] | None = None,
    ) -> Plan:
        """As `tiling`, with the outputs' dtypes from `row`, and their shapes where they are given.

        `shapes` has for each output None, a shape, or a list of shapes. (-2,) is one to infer.
        """
        if row is None:
            if shapes is None:
                return self.tiling(*inputs, platform=chip, **attrs)
            described = self._named(list(map(_of_its_dtype, self.inputs, inputs)))
            row = self._on(chip).choose_row(ascops.platform(chip), described, {}, attrs)
        lists = [t for each, t in zip(self.inputs, inputs, strict=False) if each.is_list and t]
        out: list[Any] = []
        for each, shape in zip(self.outputs, shapes or [None] * len(self.outputs), strict=True):
            if (dtype := row.dtypes.get(each.name)) is None:
                out.append(None)
            elif each.is_list:
                shape = shape or [UNKNOWN] * len(lists[0] if lists else [None])
                out.append([TensorDesc(member, dtype) for member in shape])
            else:
                out.append(TensorDesc(UNKNOWN if shape is None else shape, dtype))
        return self.tiling(*inputs, platform=chip, out=tuple(out), **attrs)

    def infer_shape(self, /, *shapes: Any, **attrs: Any) -> tuple[Any, ...]:
        """On its first chip, with that chip's first row."""
        platform, chip = self._first()
        row = next((each for each in chip.rows if not each.unusable), chip.rows[0])
        inputs = self._named(shapes)
        for each in self.inputs:
            if isinstance(shape := inputs[each.name], tuple):  # A value-dependent one is described.
                describe = functools.partial(row.describe, each.name)
                inputs[each.name] = (
                    TensorList(map(describe, shape)) if each.is_list else describe(shape)
                )
        found = chip.shapes(platform, row, inputs, {}, attrs)
        lists = [(each.is_list, found.get(each.name) or [UNKNOWN]) for each in self.outputs]
        return tuple(some if is_list else some[0] for is_list, some in lists)

    def infer_dtype(self, /, *dtypes: Any, **attrs: Any) -> tuple[Any, ...]:
        """On its first chip."""
        platform, chip = self._first()
        inputs = self._named([None if t is None else TensorDesc(UNKNOWN, t) for t in dtypes])
        row = chip.choose_row(platform, inputs, {}, attrs)
        return tuple(row.dtypes.get(each.name, "uint64") for each in self.outputs)

    def describe_outputs(self, /, *tensors: Any, **attrs: Any) -> tuple[Any, ...]:
        platform, asked = attrs.pop("platform"), self._named_outputs(attrs.pop("out"))
        chip, inputs = self._on(platform), self._named(tensors)
        outputs = chip.outputs(platform, inputs, asked, attrs, trust=self._trusts_out)
        return tuple(outputs.get(each.name) for each in self.outputs)

    def tiling(self, /, *tensors: Any, **attrs: Any) -> Plan:
        platform, outputs = attrs.pop("platform"), self._named_outputs(attrs.pop("out"))
        return self._on(platform).plan(platform, self._named(tensors), outputs, attrs)

    def _named(self, tensors: Sequence[Any]) -> dict[str, Any]:
        names = [each.name for each in self.inputs]
        return dict.fromkeys(names) | dict(zip(names, tensors, strict=False))

    def _named_outputs(self, tensors: Sequence[Any]) -> dict[str, Any]:
        return {each.name: tensor for each, tensor in zip(self.outputs, tensors, strict=True)}

    def _first(self) -> tuple[Platform, Chip]:
        built = (name for name, each in self._chips.items() if isinstance(each, Chip))
        platform = ascops.platform(next(built, "host"))
        return platform, self._on(platform)

    def _on(self, chip: str | Platform) -> Chip:
        platform = ascops.platform(chip)
        for name, found in self._chips.items():
            if ascops.platform(name).arch == platform.arch:
                if isinstance(found, Chip):
                    return found
                raise HostBuildError(*found.args)
        if not self.chips:
            raise ArgumentError(f"its AddConfig must name {' or '.join(SOCS)}: it names neither")
        raise ArgumentError(
            f"it is built for {' and '.join(self.chips)}, and the platform is {platform.name}; "
            f"call it inside ascops.using(backend='checked', platform={self.chips[0]!r})"
        )


def _of_its_dtype(declared: ascops.Input, value: Any) -> TensorDesc | None:
    """A plain number takes the first that is declared."""
    dtypes = (getattr(each, "dtype", declared.dtypes[0]) for each in members(value))
    return next((TensorDesc(UNKNOWN, each) for each in dtypes), None)
