"""Drop unused plugins before PyInstaller follows their links, which lead to all of GTK."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

from contents import is_used

hiddenimports, plugins, datas = add_qt6_dependencies(__file__)
binaries = [(path, folder) for path, folder in plugins if is_used(f"{folder}/{Path(path).name}")]
