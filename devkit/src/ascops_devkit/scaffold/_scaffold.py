"""Writes the templates. Every file is made in memory first, so a refusal leaves nothing behind."""

import itertools
import keyword
import re
from pathlib import Path
from string import Template

import ascops
from ascops import ArgumentError
from ascops.commands import snake_name, write_files
from ascops_devkit._sdk import SDK
from ascops_devkit.scaffold._register import with_operator

_TEMPLATES = Path(__file__).with_name("templates")


def add_operator(name: str, folder: Path) -> list[Path]:
    plugins = sorted(folder.glob("src/*/_plugin.py"))
    build = folder / "meson.build"
    if len(plugins) != 1 or not build.is_file():
        raise ArgumentError(
            f"--in must name a package, with a meson.build and one src/*/_plugin.py: {folder} is "
            f"not one; --package starts a new one"
        )
    (plugin,) = plugins
    package = plugin.parent.name
    files = _operator_files(name, folder, package)
    module, listing = f"{package}.{_snake_case(name)}.definition", _read(plugin)
    if (extended := with_operator(plugin, listing, module, name)) != listing:
        files[plugin] = extended
    # The new operator is written for today's headers.
    copies = {} if (folder / "sdk").is_symlink() else _stale_sdk_files(folder)
    names = (f"sdk.old{number or ''}" for number in itertools.count())
    aside = next(folder / name for name in names if not (folder / name).exists())
    replaced = {  # Their owner may have changed them.
        aside / path.relative_to(folder / "sdk"): path.read_bytes()
        for path in copies
        if path.exists()
    }
    write_files({**files, **replaced, **copies})
    build.touch()  # An editable install then looks for kernels again.
    return [*sorted(files), *([folder / "sdk"] if copies else []), *([aside] if replaced else [])]


def start_package(name: str, folder: Path) -> list[Path]:
    if folder.exists() and (folder.is_file() or any(p.name != ".git" for p in folder.iterdir())):
        raise ArgumentError(
            f"--package must name a new or empty folder: {folder} is not; --in adds to a package"
        )
    words = re.findall(r"[a-z0-9]+", folder.resolve().name.lower().removeprefix("ascops"))
    package = "_".join(["ascops", *(words or [_snake_case(name)])])
    taken = {type(each).__module__.partition(".")[0] for each in ascops.operators()}
    if package in {*taken, "ascops_core", "ascops_devkit", "ascops_gate"}:
        raise ArgumentError(f"the folder's name gives the package's, and {package} is installed")
    words_of = {"package": package, "distribution": package.replace("_", "-"), "name": name}
    files = _render("package", folder, version=ascops.__version__, **words_of)
    files |= _operator_files(name, folder, package)
    # No index has the devkit for a build to ask for, so the package carries its headers.
    write_files({**files, **_stale_sdk_files(folder)})
    return [*sorted(files), folder / "meson.options", folder / "sdk"]


def _stale_sdk_files(folder: Path) -> dict[Path, bytes]:
    """What the package's copy of the sdk lacks, or has in another version."""
    copies = {
        folder / "sdk" / path.relative_to(SDK): path.read_bytes()
        for path in SDK.rglob("*")
        if path.is_file() and path.parent.name != "__pycache__" and path.name != "OWNERS"
    }
    if not (options := folder / "meson.options").exists():
        copies[options] = copies[folder / "sdk" / "meson.options"]
    return {
        path: data
        for path, data in copies.items()
        if not path.exists() or path.read_bytes() != data
    }


def _operator_files(name: str, folder: Path, package: str) -> dict[Path, str]:
    snake = _snake_case(name)
    if any(each.name.lower() == name.lower() for each in ascops.operators()):
        raise ArgumentError(f"the name must be new: {name} is installed already")
    sources = folder / "src" / package
    new = _render("operator", folder, package=package, name=name, snake=snake)
    for path in (sources / snake, sources / f"{snake}.py", *new):
        if path.exists():
            raise ArgumentError(f"the name must be new: {path} exists")
    return new


def _snake_case(name: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Za-z0-9]{0,63}", name):
        raise ArgumentError(
            f"the name must be up to 64 letters and digits, starting with a capital, such as "
            f"MyOp: it is {name!r}"
        )
    snake = snake_name(name)
    if keyword.iskeyword(name) or keyword.iskeyword(snake):
        raise ArgumentError(f"the name must not be a keyword of Python in any case: it is {name}")
    return snake


def _render(kind: str, folder: Path, **words: str) -> dict[Path, str]:
    """A template's name is its path, with `--` between folders and `@` for `$`."""
    files = {}
    for template in sorted((_TEMPLATES / kind).glob("*.in")):
        path = Template(template.stem.replace("--", "/").replace("@", "$")).substitute(words)
        files[folder / path] = Template(template.read_text(encoding="utf-8")).substitute(words)
    return files


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ArgumentError(f"{path} must be UTF-8 text: {error}") from None
