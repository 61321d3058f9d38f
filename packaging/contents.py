"""What goes into a bundle, and what stays out."""

import re
import runpy
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = (
    ROOT / "engine" / "choicescope",
    ROOT / "desktop" / "choicescope_desktop",
    ROOT / "resources" / "choicescope_resources",
)
VERSION: str = runpy.run_path(str(PACKAGES[0] / "__init__.py"))["__version__"]
BUILD, DIST = ROOT / "build", ROOT / "dist"
CACHE = BUILD / "cache"

# readline is under the GPL. The rest are optional parts of our libraries, which we never reach.
EXCLUDED_MODULES = [
    *("readline", "tkinter", "_tkinter", "sqlite3", "setuptools", "pkg_resources", "pip"),
    *("pytest", "hypothesis", "mypy", "IPython", "rich", "pygments", "PyInstaller"),
    *("numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool", "PIL._avif"),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "pyqtgraph.jupyter", "PySide6.QtNetwork"),
]
_UNUSED_FILES = re.compile(
    # Qt: no translations, no OpenGL emulator, and no plugins for networks or embedded screens.
    # The virtual keyboard is under the GPL, and GTK's theme would bring the builder's GTK.
    r"PySide6/(Qt/)?translations/|opengl32sw|virtualkeyboard|qgtk3|qpdf"
    r"|plugins/(egldeviceintegrations|generic|networkinformation|tls)/"
    r"|platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc|direct2d)"
    r"|mpl-data/sample_data/|(^|/)(tests|datasets)/.*\.(csv|dta|dat|rda|rds)$"
    # Older copies than the system's would keep its graphics driver from loading.
    r"|^lib(stdc\+\+|gcc_s|gbm|fontconfig|freetype)\.so"
)


def is_used(name: str) -> bool:
    """Whether to ship the file that has this path in the bundle."""
    return not _UNUSED_FILES.search(name.replace("\\", "/"))


def own_modules() -> list[str]:
    """All of them, as PyInstaller cannot see those that are loaded by name."""
    return sorted(
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
        for package in PACKAGES
        for path in package.rglob("*.py")
    )


def own_files() -> list[tuple[str, str]]:
    """Each file or folder, and its folder in the bundle."""
    files = [
        (str(path), str(path.parent.relative_to(package.parent)))
        for package in PACKAGES
        for path in sorted(package.rglob("*"))
        if path.is_file() and path.suffix != ".py" and "__pycache__" not in path.parts
    ]
    docs = str(ROOT / "docs"), "choicescope_resources/docs"
    return [*files, docs, (str(CACHE / "kernels"), "kernels")]
