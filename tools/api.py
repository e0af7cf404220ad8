"""Fail if an installed package's public interface breaks what its api.json promises."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

from api_snapshot import Snapshot, dump, take
from members import members

_UPDATE = "`tox -e api -- --update`"


def _gained(old: Any, new: Any) -> bool:
    return old is None


def _dropped(old: Any, new: Any) -> bool:
    return new is None


def _widened(old: Any, new: Any) -> bool:
    return set(old or ()) <= set(new or ())


# The changes to a fact that every caller survives; None stands for a fact that is not stated.
_HARMLESS: dict[str, Callable[[Any, Any], bool]] = {
    **dict.fromkeys(["position", "default", "may_be"], _gained),
    **dict.fromkeys(["required", "positional_only", "scalar", "like", "length"], _dropped),
    **dict.fromkeys(["dtypes", "bases"], _widened),
    "choices": lambda old, new: new is None or (old is not None and _widened(old, new)),
    "minimum": lambda old, new: new is None or (old is not None and new < old),
}


def breaks(old: Snapshot, new: Snapshot) -> Iterator[str]:
    for key, before in old.items():
        if key not in new:
            if _owner(key) in new or _owner(key) not in old:  # A removal is told once.
                yield f"{key} was removed"
            continue
        for fact in before | new[key]:
            was, now = before.get(fact), new[key].get(fact)
            if was != now and not (fact in _HARMLESS and _HARMLESS[fact](was, now)):
                yield f"{key}: {fact} was {_shown(was)} and is now {_shown(now)}"
    for key, facts in new.items():
        if key not in old and _owner(key) in old and facts.get("required"):
            yield f"{key} is new and required"


def _owner(key: str) -> str:
    return key.rpartition("(" if "(" in key else ".")[0]


def _shown(value: object) -> str:
    return "unset" if value is None else str(value)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="rewrite the snapshots")
    update = parser.parse_args().update
    failed = False
    for member in members().values():
        file, name = member.path / "api.json", f"{member.folder}/api.json"
        new = take(member.package)
        if update:
            file.write_text(dump(new), encoding="utf-8")
            print(f"{name}: wrote {len(new)} entries")
            continue
        try:
            old = json.loads(file.read_bytes())
        except (OSError, ValueError) as error:
            problems = [f"must be a readable snapshot: {error}"]
        else:
            problems = list(breaks(old, new))
            if not problems:
                behind = "" if new == old else f"; record the additions with {_UPDATE}"
                print(f"{name}: compatible{behind}")
        for problem in problems:
            print(f"{name}: {problem}")
            failed = True
    if failed:
        print(f"If this is intended, run {_UPDATE} and commit the result.")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
