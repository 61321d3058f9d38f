"""The window's check. The engine knows no Qt, so it starts the app as a user would."""

import json
import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

from choicescope.selftest.errors import SelfTestError

REPORT = "window.json"  # as choicescope_desktop.selftest writes it
PATIENCE = 900  # seconds: a clone on a busy machine has its kernels to compile


def check(folder: Path) -> str:
    frozen = getattr(sys, "frozen", False)
    programs = Path(sys.executable).parent if frozen else Path(sysconfig.get_path("scripts"))
    # A home of its own keeps it away from the user's recent projects and recovery copies.
    environment = os.environ | {"CHOICESCOPE_HOME": str(folder / "home")}
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        environment.setdefault("QT_QPA_PLATFORM", "offscreen")
    command = [str(programs / "choicescope-app"), "--self-test", str(folder)]
    started = time.time()
    try:
        app = subprocess.run(command, env=environment, capture_output=True, timeout=PATIENCE)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SelfTestError(f"The window could not be run: {error}") from None
    # A program with no console can fail in silence, so only its report counts.
    if app.returncode or not (folder / REPORT).exists():
        said = app.stderr.decode(errors="replace")[-2000:]
        raise SelfTestError(f"The window stopped with status {app.returncode}. {said}".strip())
    report = json.loads((folder / REPORT).read_text("utf-8"))
    if report["problems"]:
        raise SelfTestError("\n".join(report["problems"]))
    times = ", ".join(f"{what} {when - started:.1f} s" for what, when in report["times"].items())
    return f"on {report['platform']}: {times}"
