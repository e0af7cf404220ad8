"""User names, as OWNERS files and reviews both spell them."""

import re

_NAME = re.compile(r"@?([^\s,;@][^\s,;]*)")


def user_name(text: str) -> str | None:
    """The form in which names are compared, or None if `text` is not exactly one name."""
    match = _NAME.fullmatch(text.strip())
    return match[1].lower() if match else None
