"""Adds an operator to a plugin that lists its operators, rather than find them by folder."""

import ast
from pathlib import Path

from ascops import ArgumentError


def with_operator(path: Path, text: str, module: str, name: str) -> str:
    try:
        tree = ast.parse(text, path)
    except SyntaxError as error:
        raise ArgumentError(f"{path} must be valid Python: {error}") from None
    if "find_operators(" in ast.unparse(tree):
        return text
    lists = [
        statement.value
        for hook in tree.body
        if isinstance(hook, ast.FunctionDef) and hook.name == "ascops_operators"
        for statement in hook.body
        if isinstance(statement, ast.Return) and isinstance(statement.value, ast.List)
    ]
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    if len(lists) != 1 or not imports:
        raise ArgumentError(
            f"{path} must have an ascops_operators that calls find_operators, or ends in "
            f"`return [...]`"
        )

    # Positions count bytes. The list comes after the imports, so it is changed first.
    lines = text.encode().splitlines(keepends=True)
    (operators,) = lists
    first = operators.lineno - 1
    if operators.end_lineno == operators.lineno:  # One to a line, as a formatter will leave them.
        items = "".join(f"        {ast.unparse(item)},\n" for item in operators.elts)
        start, end = lines[first][: operators.col_offset], lines[first][operators.end_col_offset :]
        lines[first] = start + f"[\n{items}        {name}(),\n    ]".encode() + end
    else:
        split = operators.col_offset + 1
        lines[first] = lines[first][:split] + f"\n        {name}(),".encode() + lines[first][split:]

    package = module.partition(".")[0]
    later = [
        node.lineno - 1
        for node in imports
        if isinstance(node, ast.ImportFrom) and module < (node.module or "") < f"{package}/"
    ]
    position = min(later, default=imports[-1].end_lineno or 0)
    lines.insert(position, f"from {module} import {name}\n".encode())
    return b"".join(lines).decode()
