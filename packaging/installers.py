"""From the bundle in dist/ to each system's downloads. Signing runs where credentials are set."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from contents import BUILD, DIST, PACKAGES, ROOT, VERSION

HERE, BUNDLE = ROOT / "packaging", DIST / "Choicescope"
ICONS = PACKAGES[2] / "icons"
MOST_INSTALLER_BYTES = 150_000_000


def run(*command: str | Path, env: Mapping[str, str] | None = None) -> None:
    # Only the program is named, as its arguments may hold a password.
    try:
        status = subprocess.call(command, env=env)
    except OSError as error:
        sys.exit(f"{command[0]} cannot be run: {error.strerror}. See docs/building.md.")
    if status:
        sys.exit(f"{command[0]} failed with status {status}.")


def windows() -> list[Path]:
    sign_for_windows(*BUNDLE.glob("*.exe"))
    stem = f"Choicescope-{VERSION}-windows"
    setup, removals = DIST / f"{stem}-setup.exe", BUILD / "removals.nsh"
    removals.write_text(removal_script(BUNDLE), "utf-8-sig")
    defines = {
        "VERSION": VERSION,
        "BUNDLE": BUNDLE,
        "REMOVALS": removals,
        "ICON": ICONS / "choicescope.ico",
        "OUT": setup,
        "KILOBYTES": sum(path.stat().st_size for path in BUNDLE.rglob("*")) // 1024,
        # NSIS for Windows has only 32-bit stubs, and a Wine with no 32-bit half cannot run those.
        "TARGET": "x86-unicode" if sys.platform == "win32" else "amd64-unicode",
    }
    flags = [f"-D{name}={value}" for name, value in defines.items()]
    run("makensis", "-V2", *flags, HERE / "windows" / "installer.nsi")
    sign_for_windows(setup)
    if setup.stat().st_size >= MOST_INSTALLER_BYTES:
        sys.exit(f"{setup.name} is over {MOST_INSTALLER_BYTES // 10**6} MB. See contents.py.")
    portable = shutil.make_archive(str(DIST / f"{stem}-portable"), "zip", DIST, BUNDLE.name)
    return [setup, Path(portable)]


def removal_script(bundle: Path) -> str:
    """NSIS lines that remove each file by name, and each folder only once it is empty."""
    lines = []
    for path in sorted(bundle.rglob("*"), reverse=True):
        name = "\\".join(path.relative_to(bundle).parts).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def sign_for_windows(*paths: Path) -> None:
    if certificate := os.environ.get("WINDOWS_CERTIFICATE_FILE"):
        key = ["/f", certificate, "/p", os.environ.get("WINDOWS_CERTIFICATE_PASSWORD", "")]
        server = os.environ.get("WINDOWS_TIMESTAMP_URL")
        stamp = ["/tr", server, "/td", "SHA256"] if server else []
        run("signtool", "sign", "/fd", "SHA256", *key, *stamp, *paths)


def macos() -> list[Path]:
    """PyInstaller has signed the app: with MACOS_SIGNING_IDENTITY, or else ad hoc."""
    chip = "apple-silicon" if platform.machine() == "arm64" else "intel"
    app, image = DIST / "Choicescope.app", DIST / f"Choicescope-{VERSION}-macos-{chip}.dmg"
    run("codesign", "--verify", "--deep", "--strict", app)
    identity = os.environ.get("MACOS_SIGNING_IDENTITY")
    notarising = identity and os.environ.get("APPLE_ID")
    with tempfile.TemporaryDirectory() as scratch:
        if notarising:  # the app gets its own ticket, so that a copy opens with no network
            run("ditto", "-c", "-k", "--keepParent", app, Path(scratch, "app.zip"))
            notarise(Path(scratch, "app.zip"), app)
        shown = Path(scratch, "Choicescope")
        run("ditto", app, shown / app.name)
        (shown / "Applications").symlink_to("/Applications")
        layout = ["-volname", "Choicescope", "-fs", "HFS+", "-format", "ULMO"]
        run("hdiutil", "create", "-ov", *layout, "-srcfolder", shown, image)
    if identity:
        run("codesign", "--sign", identity, "--timestamp", image)
    if notarising:
        notarise(image, image)
    return [image]


def notarise(upload: Path, stapled: Path) -> None:
    account = [
        *("--apple-id", os.environ["APPLE_ID"]),
        *("--team-id", os.environ["APPLE_TEAM_ID"]),
        *("--password", os.environ["APPLE_APP_PASSWORD"]),
    ]
    run("xcrun", "notarytool", "submit", upload, *account, "--wait")
    run("xcrun", "stapler", "staple", stapled)  # fails if Apple refused it


def linux() -> list[Path]:
    for path in (*(HERE / "linux").iterdir(), ICONS / "choicescope.svg"):
        shutil.copy(path, BUNDLE)
    # Linux has one kind of program, so the two are the same file.
    (BUNDLE / "choicescope").unlink()
    (BUNDLE / "choicescope").hardlink_to(BUNDLE / "choicescope-app")
    archive = DIST / f"Choicescope-{VERSION}-linux-{platform.machine()}.tar.xz"
    anyone = ["--owner=0", "--group=0", "--mode=a+rX"]
    run("tar", "-c", "-I", "xz -1 -T0", *anyone, "-f", archive, "-C", DIST, BUNDLE.name)
    return [archive]


PACKERS = {"win32": windows, "darwin": macos, "linux": linux}
