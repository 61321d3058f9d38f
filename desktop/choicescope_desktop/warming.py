"""Loading what pages need, a piece at a time, so that the start page goes on answering.

PySide makes its classes on first use, and crashes if another thread runs Qt meanwhile. So all that
is here is imported on the UI thread and never on another.
"""

from collections.abc import Iterator
from importlib import import_module

QT_MODULES = ("QtCore", "QtGui", "QtWidgets", "QtSvg")
PAGE_MODULES = ("plots.plot", "pages.table", "pages.page", "pages.analysis", "pages.data")


def load_plotting() -> Iterator[None]:
    import_module("numpy")
    yield
    for name in QT_MODULES:  # pyqtgraph has every class made, which is half of its time
        module = import_module(f"PySide6.{name}")
        for part in dir(module):
            getattr(module, part)
            yield
    import_module("pyqtgraph")


def load_pages() -> Iterator[None]:
    for name in PAGE_MODULES:
        import_module(f"{__package__}.{name}")
        yield
