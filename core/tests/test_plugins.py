import importlib
import subprocess
import sys

import pytest

import ascops
from ascops._cli import main

OPERATOR = '''
class {name}(ascops.Operator):
    """Does nothing."""
    inputs = (ascops.Input("x", ascops.FLOATS),)
    outputs = (ascops.Output("y"),)
    def infer_shape(self, x): return (x,)
    def infer_dtype(self, x): return (x,)
    def tiling(self, x, *, platform): return ascops.Plan("empty")
    {change}

@ascops.hookimpl
def ascops_operators():
    return [{name}()]
'''


def plugin(name="LeakyThing", change=""):
    return OPERATOR.format(name=name, change=change)


def test_import_loads_no_plugin_and_no_metadata():
    code = "import ascops, sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ascops" in modules
    assert not {"ascops._plugin", "ascops_devkit", "torch", "argparse"} & set(modules)


def test_a_strangers_operator_is_found_by_either_name(install):
    install("stranger", plugin())
    operator = ascops.get("LeakyThing")
    assert ascops.get("leaky_thing") is operator
    assert operator in ascops.operators()


def test_an_unknown_name_suggests_close_ones(install):
    install("stranger", plugin())
    for name in ("LeekyThing", "leaky"):
        with pytest.raises(ascops.UnknownOperatorError, match="did you mean LeakyThing"):
            ascops.get(name)
    with pytest.raises(ascops.UnknownOperatorError, match="no operator None"):
        ascops.get(None)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import not_installed", "ModuleNotFoundError: No module named 'not_installed'"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("ASCOPS_INTERFACE = 2" + plugin("Bad"), "built for version 2 of the interface"),
        ("@ascops.hookimpl\ndef ascops_operator(): ...", "unknown hook 'ascops_operator'"),
        ("@ascops.hookimpl\ndef ascops_operators(): 1 / 0", "ZeroDivisionError"),
        (plugin("Bad").replace("[Bad()]", "[Bad]"), "instances of ascops.Operator"),
        (plugin("Bad", "del tiling"), "does not define tiling"),
        (plugin("Bad", "def infer_shape(self, x, z): ..."), "infer_shape must take the inputs"),
        (plugin("Bad", "outputs = ascops.Output('y')"), "outputs must be a tuple of Output"),
        (plugin("Bad", "outputs = ()"), "no output"),
        (plugin("Bad", "outputs = (ascops.Output('x'),)"), "the name x is used twice"),
        (plugin("Bad", "attrs = (ascops.Attr('out', int),)"), "'out' cannot be a name"),
        (plugin("Bad", "attrs = (ascops.Attr('n', int, default=''),)"), "a default is invalid"),
        (plugin("Bad", "inputs = (ascops.Input('x', ['f4'], in_place=True),)"), "same name"),
        (plugin("Bad", "inputs = (ascops.Input('x', ['f4'], like='z'),)"), "x is like z"),
    ],
)
def test_a_broken_plugin_is_named_and_the_others_work(install, code, reason):
    install("a_broken", code)
    install("b_sound", plugin())
    with pytest.warns(RuntimeWarning, match=f"plugin a_broken .* did not load: .*{reason}"):
        assert ascops.get("LeakyThing").name == "LeakyThing"
    with pytest.raises(ascops.UnknownOperatorError, match="a_broken"):
        ascops.get("Bad")


def test_one_name_from_two_plugins_is_an_error_that_names_both(install, capsys):
    install("first", plugin())
    install("second", plugin("Leaky_thing"))
    install("third", plugin("Other"))
    with pytest.raises(ascops.PluginError, match=r"first \(first\) and second \(second\)"):
        ascops.get("LeakyThing")
    assert ascops.get("Other").name == "Other"
    assert main(["list"]) == 2
    assert "first (first) and second (second)" in capsys.readouterr().err


def test_that_error_says_how_to_choose(install):
    install("first", plugin())
    install("second", plugin("Leaky_thing"))
    with pytest.raises(ascops.PluginError, match="ASCOPS_PREFER=first or ASCOPS_PREFER=second"):
        ascops.get("LeakyThing")


@pytest.mark.parametrize(
    ("preferred", "name"), [("first", "LeakyThing"), ("third, second,first", "Leaky_thing")]
)
def test_the_first_preferred_plugin_has_a_shared_name(install, monkeypatch, preferred, name):
    monkeypatch.setenv("ASCOPS_PREFER", preferred)
    install("first", plugin())
    install("second", plugin("Leaky_thing"))
    assert ascops.get("LeakyThing").name == name
    assert [each.name for each in ascops.operators() if each.name.startswith("Leaky")] == [name]


def test_a_plugin_supplies_back_ends_and_commands(install, capsys):
    install(
        "extras",
        """
        class Abacus(ascops.Backend):
            name, platforms = "abacus", ("ascend950",)
            def prepare(self, operator, plan): ...
        @ascops.hookimpl
        def ascops_backends(): return [Abacus()]
        @ascops.hookimpl
        def ascops_commands(): return [ascops.Command("greet", "say hello", __name__)]
        def add_arguments(parser): parser.add_argument("whom")
        def run(args): return print("hello", args.whom) or 7
        """,
    )
    with ascops.using("abacus") as target:
        assert target.platform.name == "ascend950"
    assert main(["greet", "world"]) == 7
    assert capsys.readouterr().out == "hello world\n"


def test_list_and_show(install, capsys):
    install("broken", "1 / 0")
    install("stranger", plugin(change="attrs = (ascops.Attr('slope', float, default=0.1),)"))
    assert main(["list"]) == 0
    listed = capsys.readouterr()
    assert "  LeakyThing  leaky_thing  Does nothing.\n" in listed.out
    assert "plugin broken (broken) did not load" in listed.err
    assert main(["show", "leaky_thing"]) == 0
    assert "  slope  float  default 0.1\n" in capsys.readouterr().out
    assert main(["show", "LeakyThin"]) == 2
    assert "did you mean LeakyThing" in capsys.readouterr().err


def test_a_failed_rebuild_shows_the_compilers_message_once(install, capsys):
    install(
        "edited",
        """
        error = ImportError("rebuilding failed")
        error.add_note("kernel.cpp:3:5: error: expected ';'")
        raise error
        """,
    )
    assert main(["show", "Edited"]) == 2
    shown = capsys.readouterr().err
    assert shown.count("kernel.cpp:3:5: error: expected ';'") == 1
    assert "there is no operator" not in shown
    with pytest.raises(ascops.UnknownOperatorError, match=r"(?s)^the plugin edited .*kernel\.cpp"):
        ascops.get("Edited")


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """Write a package whose folders have these definition.py files, and find its operators."""

    def find(**definitions):
        package = tmp_path / tmp_path.name
        for folder, text in definitions.items():
            (package / folder).mkdir(parents=True)
            (package / folder / "definition.py").write_text(f"from ascops import Operator\n{text}")
        (package / "_plugin.py").write_text("")
        monkeypatch.syspath_prepend(tmp_path)
        plugin = importlib.import_module(f"{package.name}._plugin")
        return [operator.name for operator in ascops.find_operators(plugin.__name__)]

    return find


def test_each_folder_gives_the_public_operators_that_it_defines(folders):
    gradient = "from ..first.definition import First\nclass Grad(First): ...\nAlias = Grad"
    first = "class _Base(Operator): ...\nclass First(_Base): ...\nclass Other: ..."
    assert folders(gradient=gradient, first=first) == ["First", "Grad"]


def test_a_definition_without_an_operator_is_an_error(folders):
    with pytest.raises(ascops.PluginError, match=r"empty/definition\.py must define a subclass"):
        folders(empty="")
