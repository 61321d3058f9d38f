"""Build this system's installers into dist/. First: pip install ".[build]"

python packaging/build.py                  the bundle, then the installers
python packaging/build.py bundle           only the bundle, dist/Choicescope
python packaging/build.py pack [SYSTEM]    only the installers, from that bundle
"""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from contents import BUILD, CACHE, DIST, PACKAGES, ROOT, VERSION
from installers import PACKERS, run


def compile_kernels() -> None:
    sys.path.insert(0, str(PACKAGES[0].parent))
    from choicescope.kernel_cache import processors

    shutil.rmtree(CACHE, ignore_errors=True)
    for processor in processors():
        print(f"Compiling the kernels for {processor}", flush=True)
        environment = {
            "PYTHONPATH": os.pathsep.join(str(package.parent) for package in PACKAGES),
            "CHOICESCOPE_KERNELS": str(CACHE / "kernels" / VERSION),
            "CHOICESCOPE_CACHE": str(CACHE),
            "CHOICESCOPE_CPU": processor,
        }
        run(sys.executable, ROOT / "packaging" / "compile_kernels.py", env=os.environ | environment)


def bundle() -> None:
    compile_kernels()
    spec = ROOT / "packaging" / "choicescope.spec"
    folders = ["--distpath", str(DIST), "--workpath", str(BUILD)]
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *folders, spec)


def pack(system: str = sys.platform) -> None:
    for path in PACKERS[system]():
        write_checksum(path)
        print(f"{path.name}: {path.stat().st_size / 1e6:.0f} MB")


def write_checksum(path: Path) -> None:
    """As `sha256sum --check` reads it."""
    with path.open("rb") as file:
        line = f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}\n"
    path.with_name(f"{path.name}.sha256").write_bytes(line.encode())


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            bundle()
            pack()
        case ["bundle"]:
            bundle()
        case ["pack"]:
            pack()
        case ["pack", system] if system in PACKERS:
            pack(system)
        case _:
            sys.exit(f"{__doc__}\nSYSTEM is one of: {', '.join(PACKERS)}")
