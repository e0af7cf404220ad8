"""A project's kernel on one chip: the program to compile for each row and tiling key."""

import dataclasses
import re
from collections.abc import Mapping
from pathlib import Path

from ascops import Program, platform
from ascops.front import cached
from ascops_devkit._errors import KernelBuildError
from ascops_devkit.project import host
from ascops_devkit.project._declaration import entry_tensors
from ascops_devkit.project._kernel_paths import kernel_include_dirs
from ascops_devkit.project._layout import Project
from ascops_devkit.project._rules import rules_for, snake_case
from ascops_devkit.project._text import code_of

# These agree with ascendc/entry.h.
_DEFAULT_STRUCT = "GET_TILING_DATA_needs_REGISTER_TILING_DEFAULT_first"
_CHOSEN_STRUCT, _CHOSEN_TASK = "ASCOPS_TILING_STRUCT", "ASCOPS_TASK_TYPE"


@dataclasses.dataclass
class Programs:
    project: Project
    chip: str
    soc: str
    code: host.Host
    include_dirs: tuple[Path, ...]
    defines: Mapping[str, str]

    def __post_init__(self) -> None:
        self.rules = rules_for(self.project, self.soc)
        self._config = self.code.definitions()[self.project.name].chips[self.soc]
        self._keys: dict[host.Row, host.TemplateKey | None] = {}

    def program(self, row: host.Row, key: int) -> Program:
        """Raises `TilingError` if the project's own build would make none for the key."""
        program, defines = self._for_row(row), {"TILING_KEY_VAR": f"{key}UL"}
        if keys := self.template_key(row):
            choice = keys.decode(key)
            entry = f"{program.entry}<{', '.join(choice.arguments)}>"
            program = dataclasses.replace(program, entry=entry)
            defines["DETERMINISTIC_MODE"] = str(int(choice.deterministic))
            if choice.struct:
                defines[_CHOSEN_STRUCT] = choice.struct
            if choice.kernel_type:
                defines[_CHOSEN_TASK] = f"ascops::ChosenTask<{choice.kernel_type}>"
        defines = dict(program.defines) | defines | dict(self.defines)
        return dataclasses.replace(
            program, defines=tuple(defines.items()), structs=self._structs(key)
        )

    def template_key(self, row: host.Row) -> host.TemplateKey | None:
        """A kernel may select other instantiations for each row."""
        if self._is_template and row not in self._keys:
            self._keys[row] = host.template_key(self._for_row(row), platform(self.chip).arch)
        return self._keys.get(row)

    def _for_row(self, row: host.Row) -> Program:
        inputs = [each.name for each in self._config.inputs]
        outputs = [each.name + "_REF" * (each.name in inputs) for each in self._config.outputs]
        types, formats = (*row.inputs, *row.outputs), (*row.input_formats, *row.output_formats)
        defines = {"TILING_KEY_VAR": "0UL", "DETERMINISTIC_MODE": "0"}
        for name, dtype, form in zip(map(str.upper, inputs + outputs), types, formats, strict=True):
            defines[f"DTYPE_{name}"] = dtype.c_name or "void"
            defines[f"ORIG_DTYPE_{name}"] = dtype.name
            defines[f"FORMAT_{name}"] = form
        defines |= {**self.rules.defines, **self.defines}
        return dataclasses.replace(self._plain, defines=tuple(defines.items()))

    def _structs(self, key: int) -> tuple[tuple[str, str], ...]:
        structs = {name: each.declaration for name, each in self.code.tiling_structs().items()}
        registered, name = self.code.registered_structs(), self.project.name
        if (default := registered.get(f"{name}_{key}", registered.get(name))) in structs:
            structs[_DEFAULT_STRUCT] = f"using {_DEFAULT_STRUCT} = {default};"
        return tuple(structs.items())

    @cached
    def _plain(self) -> Program:
        options, stem = self._config.options, snake_case(self.project.name)
        name = self.rules.kernel_file or f"{options.get('opFile.value', stem)}.cpp"
        source = self.project.kernel_folder / self.rules.kernel_folder / name
        if not source.is_file():
            raise KernelBuildError(f"its kernel for {self.chip} must be in {source}: there is none")
        folders = kernel_include_dirs(self.project, self.include_dirs)
        tensors = entry_tensors(self._config)
        return Program(
            source.resolve(),
            options.get("opInterface.value", stem),
            include_dirs=(*folders, *self.rules.include_dirs),
            auto_sync=self.rules.auto_sync,
            pointers=len(tensors) + 2,  # Then the workspace and the tiling.
        )

    @cached
    def _is_template(self) -> bool:
        """Some kernels declare a template key, and then test it as a plain one."""
        code, entry = code_of(self._plain.source), re.escape(self._plain.entry)
        heads = re.findall(rf"(?:^|[;}}])([^;{{}}]*)\bvoid\s+{entry}\s*\(", code)
        return not heads or any(re.search(r"\btemplate\b", head) for head in heads)
