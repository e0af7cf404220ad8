"""A stand-in for the vendor's compiler: see README.md. It takes only documented options."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

home, sdk = Path(os.environ["ASCEND_HOME_PATH"]), Path(os.environ["STAND_IN_SDK"])
parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("source", type=Path)
parser.add_argument("-o", required=True)
parser.add_argument("--npu-arch", required=True, choices=["dav-2201", "dav-3510"])
parser.add_argument("--cce-auto-sync", default="on", choices=["on", "off"])
parser.add_argument("-O", choices=["0", "2", "3"])
for flag in ("-shared", "-fPIC"):
    parser.add_argument(flag, action="store_true", required=True)
for flag in ("-I", "-L", "-l"):
    parser.add_argument(flag, action="append", default=[])
args = parser.parse_args()

code, launches = re.subn(
    r"(\w+(?:<[^<>]*>)?)<<<(.*?)>>>\(", r"StandInEnqueue<&\1>(\2, ", args.source.read_text()
)
flags = [f"-I{folder}" for folder in args.I]
if args.source.suffix != ".asc":
    parser.error("a source ends in .asc")
if any(Path(folder, "kernel_operator.h").exists() for folder in args.I):
    parser.error("an include folder hides the toolkit's kernel_operator.h")
if "PlatformAscendC" in code and not {"tiling_api", "platform"} <= set(args.l):
    parser.error("PlatformAscendC needs -ltiling_api and -lplatform")
if launches:
    if args.cce_auto_sync != "off":
        parser.error("ascops kernels are built with auto-sync off")
    # The toolkit's headers are ours, less the helpers that are no part of AscendC.
    flags += [f"-I{home / 'ascendc'}", f"-I{sdk}", f"-DSTAND_IN_ARCH={args.npu_arch[4:]}"]
    flags += ["-include", home / "include/stand_in_launch.h"]
library = home / "lib64/libstand_in.so"
command = [
    "c++",
    "-std=c++17",
    "-shared",
    "-fPIC",
    "-fvisibility-inlines-hidden",
    "-fno-gnu-unique",
    "-w",
    *flags,
]
command += ["-xc++", "-", "-xnone", "-Wl,--no-as-needed,-Bsymbolic", library, "-o", args.o]
sys.exit(subprocess.run(command, input=code, text=True).returncode)
