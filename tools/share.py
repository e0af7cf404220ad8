"""Give this environment packages that are installed once, for every environment that asks."""

import argparse
import fcntl
import hashlib
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path


def share(store: Path, requirements: list[str]) -> None:
    key = hashlib.sha256(repr([sys.version, *requirements]).encode()).hexdigest()[:16]
    folder, draft = store / key, store / f"{key}.draft"
    store.mkdir(parents=True, exist_ok=True)
    with (store / f"{key}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Environments may run in parallel.
        if not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)
            # Compiling all of PyTorch's modules takes longer than the few that are imported.
            options = [
                "--quiet",
                "--no-compile",
                "--no-warn-script-location",
                "--target",
                str(draft),
            ]
            subprocess.run(
                [sys.executable, "-m", "pip", "install", *options, *requirements], check=True
            )
            draft.rename(folder)
    link = Path(sysconfig.get_path("purelib"), f"shared-{key}.pth")
    link.write_text(f"{folder}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="the folder that keeps them")
    parser.add_argument("requirements", nargs="+")
    args = parser.parse_args()
    share(args.store.resolve(), args.requirements)


if __name__ == "__main__":
    main()
