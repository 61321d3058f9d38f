"""The menu bar, and which of its actions apply."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from choicescope import __version__
from choicescope.analyses.catalogue import ENTRIES
from choicescope.project import AnalysisItem, Item
from choicescope_desktop.dialogs import ask_name
from choicescope_desktop.live import Live
from choicescope_desktop.manual.context import KEYS, Help
from choicescope_desktop.memory import recent_projects
from choicescope_desktop.start import TAGLINE, icon
from choicescope_desktop.widgets import literal

if TYPE_CHECKING:
    from choicescope_desktop.window import Window

Keys = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: Window) -> None:
        self._window, self._controller = window, window.controller
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._analysis(bar.addMenu("&Analysis"))
        view = bar.addMenu("&View")
        _action(view, "&Start page", lambda: window.tree.choose(None))
        view.addSeparator()
        for place, pane in enumerate(("&project", "&result", "s&ettings")):
            _action(view, f"Go to {pane}", partial(window.focus_pane, place), f"Ctrl+{place + 1}")
        self._help(bar.addMenu("&Help"))

        self.context = QMenu(window)
        self.context.addActions([self.run, self.cancel, self.add.menuAction()])
        self.context.addActions([self.compare.menuAction(), self.export])
        self.context.addSeparator()
        self.context.addActions([self.rename, self.duplicate, self.remove])

    def _file(self, menu: QMenu) -> None:
        files, controller = self._window.files, self._controller
        self.new = _action(menu, "&New project", files.new, Keys.New)
        _action(menu, "&Open project…", files.choose_project, Keys.Open)
        self.recent = menu.addMenu("Open &recent")
        files.recent_changed.connect(self._list_recent)
        self._list_recent()
        menu.addSeparator()
        _action(menu, "&Import data…", files.importer.choose, "Ctrl+I")
        self.wizard = _action(menu, "Import &wizard…", files.importer.start_wizard, "Ctrl+Shift+I")
        self.paste = _action(menu, "&Paste a table", files.importer.paste, Keys.Paste)
        examples, simulators = menu.addMenu("Open an &example"), menu.addMenu("Si&mulate or plan")
        for entry in ENTRIES:
            for name, title in entry.examples.items():
                _action(examples, literal(title), partial(controller.open_example, entry, name))
            if entry.takes is None:
                simulate = partial(controller.add_analysis, entry, None)
                _action(simulators, literal(entry.title), simulate)
        menu.addSeparator()
        self.save = _action(menu, "&Save", files.save, Keys.Save)
        self.save_as = _action(menu, "Save &as…", files.save_as, "Ctrl+Shift+S")
        self.export = _action(menu, "E&xport result…", self._on_live(self._export), "Ctrl+E")
        self.report = _action(menu, "Save a repor&t…", self._report, "Ctrl+Shift+E")
        self.package = _action(menu, "Make a replication pac&kage…", self._package)
        menu.addSeparator()
        _action(menu, "&Quit", self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _edit(self, menu: QMenu) -> None:
        controller = self._controller
        self.undo = _action(menu, "&Undo", controller.undo, Keys.Undo)
        self.redo = _action(menu, "&Redo", controller.redo, Keys.Redo)
        menu.addSeparator()
        self.rename = _action(menu, "Re&name…", self._on_item(self._rename), "F2")
        self.duplicate = _action(menu, "Du&plicate", self._on_item(controller.duplicate), "Ctrl+D")
        self.remove = _action(menu, "&Delete", self._on_item(controller.remove), Keys.Delete)
        self.remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def _analysis(self, menu: QMenu) -> None:
        controller = self._controller
        self.run = _action(menu, "&Run", self._on_live(controller.run), "Ctrl+R")
        self.run_due = _action(menu, "Run all &out of date", controller.run_due, "Ctrl+Shift+R")
        self.cancel = _action(menu, "&Cancel", self._on_live(controller.cancel), Keys.Cancel)
        menu.addSeparator()
        self.add, self.compare = menu.addMenu("&Add analysis"), menu.addMenu("Compare &with")
        self.compare.aboutToShow.connect(self._list_comparable)

    def _help(self, menu: QMenu) -> None:
        self.help = Help(self._window)
        explain = _action(menu, "&Help for this page", self.help.explain)
        explain.setShortcuts([QKeySequence(key) for key in KEYS])
        _action(menu, "&Manual and tutorials", self.help.show)
        _action(menu, "&Search the manual…", self.help.search, "Shift+F1")
        menu.addSeparator()
        _action(menu, "&About Choicescope", self._about).setMenuRole(QAction.MenuRole.AboutRole)

    def follow_item(self) -> None:
        item = self._window.item
        self.add.clear()
        source = item.source if isinstance(item, AnalysisItem) else item
        for entry in source.entries if source else ():
            add = partial(self._controller.add_analysis, entry, source)
            _action(self.add, literal(entry.title), add)
        self.add.setEnabled(not self.add.isEmpty())

    def refresh(self) -> None:
        live, history = self._window.live, self._controller.project.history
        self.run.setEnabled(live is not None)
        self.run_due.setEnabled(bool(self._controller.due()))
        self.cancel.setEnabled(bool(live and live.run))
        self.export.setEnabled(bool(live and live.finished))
        any_result = any(item.outcome for item in self._controller.project.analyses)
        self.report.setEnabled(any_result)
        self.package.setEnabled(any_result)
        self.compare.setEnabled(bool(self._comparable()))
        for action in (self.rename, self.duplicate, self.remove):
            action.setEnabled(self._window.item is not None)
        for action, verb, step in (
            (self.undo, "&Undo", history.to_undo),
            (self.redo, "&Redo", history.to_redo),
        ):
            action.setText(f"{verb} {step}".strip())
            action.setEnabled(bool(step))

    def _comparable(self) -> list[AnalysisItem]:
        item, analyses = self._window.item, self._controller.project.analyses
        if not (isinstance(item, AnalysisItem) and item.outcome):
            return []
        return [other for other in analyses if other is not item and other.outcome]

    def _list_comparable(self) -> None:
        self.compare.clear()
        for other in self._comparable():
            _action(self.compare, literal(other.full_name), partial(self._window.compare, other))

    def _list_recent(self) -> None:
        files = self._window.files
        for action in self.recent.actions():  # not clear(), as one may be running
            self.recent.removeAction(action)
            action.deleteLater()
        for path in recent_projects():
            _action(self.recent, literal(str(path)), partial(files.open_project, path))
        self.recent.setEnabled(not self.recent.isEmpty())
        self.recent.addSeparator()
        _action(self.recent, "&Clear this list", files.clear_recent)

    def _on_item(self, command: Callable[[Any], object]) -> Callable[[], object]:
        return lambda: self._window.item and command(self._window.item)

    def _on_live(self, command: Callable[[Live], object]) -> Callable[[], object]:
        return lambda: self._window.live and command(self._window.live)

    def _rename(self, item: Item) -> None:
        ask_name(self._window, item.name, partial(self._controller.rename, item))

    def _export(self, live: Live) -> None:
        from choicescope_desktop.exporting.result import export_result

        export_result(self._window, self._controller, live)

    def _report(self) -> None:
        from choicescope_desktop.exporting.report import ask_report

        ask_report(self._window, self._controller, self._window.live)

    def _package(self) -> None:
        from choicescope_desktop.exporting.package import ask_package

        ask_package(self._window, self._controller)

    def _about(self) -> None:
        box = QMessageBox(self._window)
        box.setWindowTitle("About Choicescope")
        box.setIconPixmap(icon().pixmap(64))
        box.setText(f"Choicescope {__version__}")
        box.setInformativeText(
            f"{TAGLINE}\n\nFree software under the MIT licence. "
            "It uses Qt and PySide6 under the LGPL, version 3."
        )
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setModal(False)
        box.show()


def _action(menu: QMenu, text: str, call: Callable[[], object], keys: Keys | str = "") -> QAction:
    action = menu.addAction(text)
    if isinstance(keys, str):
        action.setShortcut(QKeySequence(keys))
    else:
        action.setShortcuts(keys)  # all that the system has for it, such as Ctrl+Y
    action.triggered.connect(lambda: call())
    return action
