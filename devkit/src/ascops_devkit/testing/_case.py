"""A case: the arguments of one call."""

from typing import Any


class Case:
    """The inputs in order and the attributes by keyword, as an operator takes them."""

    def __init__(self, /, *inputs: Any, **attrs: Any) -> None:
        self.inputs, self.attrs = inputs, attrs
