"""A declaration in words."""

from ascops._declaration import Attr, Input, Output


def notes(declared: Input | Output | Attr) -> str:
    """Its options, as `ascops show` gives them."""
    if isinstance(declared, Attr):
        return _attr_notes(declared)
    return _input_notes(declared) if isinstance(declared, Input) else _output_notes(declared)


def _input_notes(each: Input) -> str:
    notes = {
        "a list": each.is_list,
        "optional": each.optional,
        "updated in place": each.in_place,
        "one element": each.scalar,
        "its values decide the plan": each.value_dependent,
        f"dtype of {each.like}": each.like,
    }
    return "; ".join(note for note, applies in notes.items() if applies)


def _output_notes(each: Output) -> str:
    notes = {
        "a list": each.is_list,
        "optional": each.optional,
        f"may be {each.may_be}": each.may_be,
    }
    return "; ".join(note for note, applies in notes.items() if applies)


def _attr_notes(attr: Attr) -> str:
    notes = ["required" if attr.required else f"default {attr.default}"]
    if attr.length:
        notes.append(f"{attr.length} ints")
    if attr.minimum is not None:
        notes.append(f"at least {attr.minimum}")
    if attr.choices:
        notes.append(f"one of {', '.join(map(str, attr.choices))}")
    return "; ".join(notes)
