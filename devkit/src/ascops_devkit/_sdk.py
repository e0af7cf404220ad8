"""Where our AscendC lies: in the wheel, or in the checkout of an editable install."""

from importlib.resources import files
from pathlib import Path

# An editable install can give the path of a file, but not of a folder.
SDK = Path(str(files("ascops_devkit") / "sdk" / "export.h")).resolve().parent
INCLUDE = SDK / "include"
