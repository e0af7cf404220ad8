"""A verdict written out, as Markdown or as JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from ascops_gate._ownership import ALIASES_FILE
from ascops_gate._verdict import Count, Row, Verdict

_FILES_SHOWN = 3


def as_json(verdict: Verdict) -> str:
    modules = [
        {
            "module": row.module.name,
            "owners_file": row.module.file,
            "passed": row.passed,
            "files": row.files,
            "lgtm": asdict(row.lgtm),
            "approve": asdict(row.approve),
            "aliases_to_fill": row.aliases_to_fill,
        }
        for row in verdict.rows
    ]
    report = {
        "passed": verdict.passed,
        "head": verdict.head,
        "draft": verdict.draft,
        "modules": modules,
        "not_counted": [asdict(vote) for vote in verdict.uncounted],
    }
    return json.dumps(report, indent=2)


def as_markdown(verdict: Verdict) -> str:
    parts = [_headline(verdict)]
    if verdict.rows:
        header = ["Module", "State", "lgtm", "approve", "Whom to ask", "Files"]
        table = [header, ["---"] * len(header), *map(_cells, verdict.rows)]
        parts.append("\n".join(map(_table_line, table)))
    if notes := [f"- {note}" for note in _notes(verdict)]:
        parts.append("\n".join(notes))
    return "\n\n".join(parts)


def _headline(verdict: Verdict) -> str:
    if verdict.draft:
        reason = "a draft never passes"
    elif verdict.rows:
        reason = f"{sum(row.passed for row in verdict.rows)}/{len(verdict.rows)} modules agree"
    else:
        reason = "no file differs from the base"
    return f"**{'Pass' if verdict.passed else 'Not yet'}** at {verdict.head[:12]}: {reason}."


def _cells(row: Row) -> list[str]:
    counts = {"lgtm": row.lgtm, "approve": row.approve}
    ask = "; ".join(f"{kind}: {_list(count.ask)}" for kind, count in counts.items() if count.ask)
    files = _list(row.files[:_FILES_SHOWN])
    if len(row.files) > _FILES_SHOWN:
        files += f" and {len(row.files) - _FILES_SHOWN} more"
    state = "pass" if row.passed else "waiting"
    return [_code(row.module.name), state, _tally(row.lgtm), _tally(row.approve), ask, files]


def _tally(count: Count) -> str:
    return f"{len(count.voted)}/{count.needed} {_list(count.voted)}".rstrip()


def _notes(verdict: Verdict) -> Iterator[str]:
    for row in verdict.rows:
        name = _code(row.module.name)
        if row.aliases_to_fill:
            yield f"{name}: fill {_list(row.aliases_to_fill)} in {ALIASES_FILE} on the base."
        elif not (row.lgtm.reachable and row.approve.reachable):
            yield f"{name}: {_code(row.module.file)} names too few people other than the author."
    for vote in verdict.uncounted:
        yield f"Not counted: `/{vote.command}` by {_code(vote.user)}: {vote.reason}."


def _table_line(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _list(texts: Iterable[str]) -> str:
    return ", ".join(map(_code, texts))


def _code(text: str) -> str:
    """`text` as a code span, inside which nothing is markup, a link or a mention."""
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if text != text.strip("` ") else ""
    return f"{fence}{pad}{text}{pad}{fence}"
