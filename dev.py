"""Set Choicescope up in .venv, from a bare clone, and run it.

python dev.py app [FILE]     open the app
python dev.py example        run the example with no screen
python dev.py test [ARGS]    run the tests; ARGS go to pytest
python dev.py check          check style, types and layers
"""

import ctypes
import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

# Before any annotation is evaluated, so that an old Python gets this far.
if sys.version_info[:2] not in [(3, 11), (3, 12), (3, 13)]:
    sys.exit(
        f"Choicescope needs Python 3.11, 3.12 or 3.13, and this is {platform.python_version()}. "
        "Install one from python.org, then run `python3.13 dev.py` (Windows: `py -3.13 dev.py`)."
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"

# What Qt's wheels link to but do not bring, for the xcb and offscreen platforms, with the
# Debian package of each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb.so.1": "libxcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libzstd.so.1": "libzstd1",
}
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def run(*command: str | Path, cwd: Path | None = None, quiet: bool = False) -> int:
    output = subprocess.DEVNULL if quiet else None
    try:
        return subprocess.call(list(map(str, command)), cwd=cwd, stdout=output, stderr=output)
    except OSError as error:
        if not quiet:
            say(f"{command[0]} cannot be run: {error.strerror}.")
        return 127


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def install_system_packages(packages: list[str]) -> None:
    """Install on Debian and its kin. Elsewhere, or on failure, say what is needed and go on."""
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        say(f"Install your system's packages for these, which are Debian's names: {names}")
        return
    say(f"Installing system packages: {names}")
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    run(*apt, "update")  # one unreachable source fails this, yet the install may still work
    if run(*apt, "install", "-y", "--no-install-recommends", *packages):
        say(f"That failed. Ask an administrator to run: apt-get install {names}")


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def set_up_qt() -> None:
    if sys.platform != "linux":
        return
    packages = [package for library, package in QT_LIBRARIES.items() if not loads(library)]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        packages.append("fonts-dejavu-core")
    if packages:
        install_system_packages(packages)


def set_up_python() -> None:
    stamp = VENV / "installed-from.txt"
    # An editable install points at the clone, so a moved clone needs a new one too.
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.is_file() and stamp.read_text() == wanted and not run(PYTHON, "-V", quiet=True):
        return
    say(f"Setting up {VENV}. The first time, this takes a few minutes.")
    if run(PROGRAMS / "pip", "--version", quiet=True):  # absent, half made, or moved
        if sys.platform == "linux" and not importlib.util.find_spec("ensurepip"):
            install_system_packages([f"python3.{sys.version_info.minor}-venv"])
        if run(sys.executable, "-m", "venv", "--clear", VENV):
            sys.exit(f"{VENV} could not be made. The cause is above.")
    install = ["install", "--quiet", "--disable-pip-version-check", "--editable", ".[dev]"]
    if run(PYTHON, "-m", "pip", *install, cwd=ROOT):
        sys.exit("The libraries could not be installed. Check the connection, and try again.")
    stamp.write_text(wanted)


def main(task: str = "", *arguments: str) -> int:
    if task not in ("app", "example", "test", "check"):
        say(__doc__)
        return 0 if task in ("-h", "--help") else 2
    if task in ("app", "test"):
        set_up_qt()
    set_up_python()
    if task == "app":
        return run(PROGRAMS / "choicescope-app", *arguments)
    if task == "example":
        return run(PROGRAMS / "choicescope", "example", *arguments)
    if task == "test":
        on_every_core = ("--numprocesses", "auto", "--maxprocesses", "4", "--dist", "worksteal")
        return run(PYTHON, "-m", "pytest", *(arguments or on_every_core), cwd=ROOT)
    failed = [" ".join(check) for check in CHECKS if run(PROGRAMS / check[0], *check[1:], cwd=ROOT)]
    if failed:
        say(f"Failed: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
