"""Dist step: in an sdist, replace the package's link to this folder with a copy of it."""

import os
import shutil
from pathlib import Path

if __name__ == "__main__":
    link = Path(os.environ["MESON_PROJECT_DIST_ROOT"], "sdk")
    if link.is_symlink():
        link.unlink()
        shutil.copytree(
            Path(__file__).resolve().parent, link, ignore=shutil.ignore_patterns("__pycache__")
        )
