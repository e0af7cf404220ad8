"""What is read from a project's files, with no compiler."""

import shutil
from pathlib import Path

import pytest

import ascops
from ascops_devkit import load_project
from ascops_devkit.project import find_projects
from ascops_devkit.project._cmake import commands_in
from ascops_devkit.project._host_files import host_files_for
from ascops_devkit.project._kernel_paths import kernel_include_dirs
from ascops_devkit.project._rules import rules_for, snake_case

SAMPLES = Path(__file__).resolve().parent / "samples"
PROJECTS = {each.name: each for each in find_projects(SAMPLES)}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def test_operators_are_found_in_every_layout():
    found = {name: str(each.folder.relative_to(SAMPLES)) for name, each in PROJECTS.items()}
    assert found == {
        "SumList": "checkout/experimental/math/sum_list",
        "KeepAbove": "checkout/math/keep_above",
        "Affine": "generated",
        "Unfinished": "generated",
    }
    assert PROJECTS["SumList"].checkout == PROJECTS["KeepAbove"].checkout == SAMPLES / "checkout"
    assert PROJECTS["Affine"].checkout is None
    assert find_projects(PROJECTS["SumList"].kernel_folder) == [PROJECTS["SumList"]]


def test_a_comment_defines_no_operator(tmp_path):
    host = '// OP_ADD(Old);\n/* OP_ADD(Older); */ auto url = "a://b"; OP_ADD(New);'
    write(tmp_path, {"op_host/new.cpp": host, "op_kernel/new.cpp": "", "tests/st/cases.csv": ""})
    (project,) = find_projects(tmp_path)
    assert (project.name, project.case_tables) == ("New", (tmp_path / "tests/st/cases.csv",))


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("library", {}, "none is found under"),
        ("nowhere", {}, "path must be a folder"),
        ("generated", {}, r"name must pick an operator.*\['Affine', 'Unfinished'\]"),
        ("generated", {"name": "Affin"}, r"name is 'Affin'.*\['Affine', 'Unfinished'\]"),
        ("generated", {"include_dirs": "library"}, "include_dirs must be a list"),
        ("generated", {"defines": {"1": 2}}, "defines must map names"),
    ],
)
def test_bad_arguments(path, options, message):
    with pytest.raises(ascops.ArgumentError, match=message):
        load_project(SAMPLES / path, **options)


def test_a_path_that_cannot_be_included(tmp_path):
    write(tmp_path / 'a"b', {"op_host/new.cpp": "OP_ADD(New);", "op_kernel/new.cpp": ""})
    with pytest.raises(ascops.ArgumentError, match="a path with a quote"):
        load_project(tmp_path)


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("AvgPool3DGrad", "avg_pool3_d_grad"),
        ("NLLLoss", "nll_loss"),
        ("AddV2", "add_v2"),
        ("STFT", "stft"),
        ("Log1p", "log1p"),
    ],
)
def test_default_entry(name, stem):
    assert snake_case(name) == stem


@pytest.mark.parametrize(
    ("name", "soc", "auto_sync", "defines"),
    [
        ("Affine", "ascend910b", False, {"ORDERED": "1"}),
        ("Affine", "ascend950", False, {"ORDERED": "0"}),
        ("Unfinished", "ascend910b", False, {"ORDERED": "0"}),
        ("SumList", "ascend910b", True, {"HIGH_PERFORMANCE": "1"}),
        ("SumList", "ascend950", False, {"HIGH_PERFORMANCE": "1", "FROM_SETTINGS": "1"}),
        ("KeepAbove", "ascend910b", True, {}),
        ("KeepAbove", "ascend950", False, {"STEP": "1"}),
    ],
)
def test_options(name, soc, auto_sync, defines):
    rules = rules_for(PROJECTS[name], soc)
    assert (rules.auto_sync, rules.defines) == (auto_sync, defines)


def test_auto_sync_true_does_not_override_the_settings(tmp_path):
    checkout = shutil.copytree(SAMPLES / "checkout", tmp_path / "checkout")
    folder = checkout / "experimental/math/sum_list"
    cmake = "ADD_KERNEL_SOURCES(KERNEL_SRC arch35/a.cpp AUTO_SYNC true)\n#[[\nadd_kernel_sources(\n"
    write(folder, {"CMakeLists.txt": cmake + "KERNEL_SRC b.cpp)]]"})
    rules = rules_for(*find_projects(folder), "ascend950")
    assert (rules.auto_sync, rules.kernel_file) == (False, "arch35/a.cpp")


@pytest.mark.parametrize("text", ["[{]", "3", "[[]]", '[{"name": "A", "compile_options": []}]'])
def test_malformed_settings(tmp_path, text):
    settings = "scripts/kernel/binary_config/ascendc_config.json"
    write(tmp_path, {settings: text, "a/op_host/a.cpp": "OP_ADD(A);", "a/op_kernel/a.cpp": ""})
    with pytest.raises(ascops.ArgumentError, match=r"ascendc_config\.json must be JSON"):
        load_project(tmp_path)


@pytest.mark.parametrize(
    ("name", "chip", "sources", "spares"),
    [
        ("Affine", "ascend910b", "affine.cpp", "unfinished.cpp"),
        ("SumList", "ascend950", "sum_list_def.cpp sum_list_tiling.cpp", ""),
        (
            "KeepAbove",
            "ascend950",
            "keep_above_def.cpp arch35/keep_above_tiling.cpp keep_above_infershape.cpp",
            "limits.cpp",
        ),
        (
            "KeepAbove",
            "ascend910b",
            "keep_above_def.cpp arch22/keep_above_tiling.cpp keep_above_infershape.cpp",
            "",
        ),
    ],
)
def test_host_files(name, chip, sources, spares):
    project = PROJECTS[name]
    files = host_files_for(project, chip, ())
    assert [str(f.relative_to(project.host_folder)) for f in files.sources] == sources.split()
    assert [each.name for each in files.spares] == spares.split()


def test_the_nearest_neighbour_of_a_name_is_taken(tmp_path):
    write(
        tmp_path,
        {
            "common/inc/any.h": "",
            "experimental/math/user/op_host/user_def.cpp": "OP_ADD(User);",
            "experimental/math/user/op_kernel/a/user.h": '#include "../../used/x.h"',
            "experimental/other/used/op_kernel/x.h": '#include "../far/y.h"',
            "conversion/used/op_kernel/x.h": "",
            "conversion/far/op_kernel/y.h": "",
        },
    )
    folders = kernel_include_dirs(*find_projects(tmp_path), ())

    def found(include):
        paths = (each / include for each in folders)
        return next(str(each.resolve().relative_to(tmp_path)) for each in paths if each.is_file())

    assert found("../../used/x.h") == "experimental/other/used/op_kernel/x.h"
    assert found("../far/y.h") == "conversion/far/op_kernel/y.h"


def test_a_cached_cmake_variable_has_only_its_value(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        'set(FILE add.cpp CACHE STRING "The kernel")\nnpu_op_kernel_sources(KERNEL_FILE ${FILE})\n'
    )
    *_, sources = commands_in([tmp_path])
    assert sources.words == ("KERNEL_FILE", "add.cpp")
