"""The main window: the project on the left, a page in the centre, its settings on the right."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QFileDialog,
    QMainWindow,
    QMenu,
    QMessageBox,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from choicescope import __version__
from choicescope.analyses.catalogue import ENTRIES
from choicescope_desktop.controller import Controller
from choicescope_desktop.form import SettingsForm
from choicescope_desktop.start import TAGLINE, StartPage, icon
from choicescope_desktop.tree import ProjectTree
from choicescope_desktop.widgets import Notice, button, column, discard, label, literal
from choicescope_desktop.workspace import AnalysisItem, DataItem, Item


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.controller = Controller(self)
        self.item: Item | None = None
        self.pages: dict[Item, QWidget] = {}
        self.forms: dict[Item, SettingsForm] = {}
        self._build_menus()
        self._build_panes()
        self.controller.restructured.connect(self._restructure)
        self.controller.added.connect(self.tree.choose)
        self.controller.added.connect(lambda _: _focus(self._centre))
        self.controller.changed.connect(self._refresh)
        self.controller.errands_changed.connect(self._show_errands)
        self.controller.succeeded.connect(self._announce)
        self.controller.failed.connect(self._complain)
        self.setAcceptDrops(True)
        self.resize(QSize(1366, 860).boundedTo(self.screen().availableSize() - QSize(0, 32)))
        self._show(None)

    def _build_panes(self) -> None:
        self.tree = ProjectTree(self.controller.workspace)
        self.tree.chosen.connect(self._show)
        self.tree.addAction(self.remove_action)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._offer_menu)
        self._add_button = button("Add analysis", lambda: None)
        self._add_button.setMenu(self.add_menu)
        self._project = QWidget()
        left = column(self._project, margin=10)
        left.setContentsMargins(10, 14, 10, 12)
        left.addWidget(label("Project", scale=1.15, bold=True))
        left.addWidget(self.tree, 1)
        left.addWidget(self._add_button)
        left.addWidget(button("Open data…", self.choose_file))

        self.start = StartPage(self.controller, self.choose_file)
        self._centre, self._settings = QStackedWidget(), QStackedWidget()
        self._centre.addWidget(self.start)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for pane in (self._project, self._centre, self._settings):
            splitter.addWidget(pane)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([205, 890, 270])

        self.notice, self.errands, self.receipt = Notice(), Notice(), Notice()
        self.errands.acted.connect(self.controller.cancel_errands)
        for notice in (self.notice, self.receipt):
            notice.acted.connect(notice.hide)
            self.controller.errand_started.connect(notice.hide)
        self.setCentralWidget(QWidget())
        layout = column(self.centralWidget(), spacing=0)
        layout.addWidget(self.notice)
        layout.addWidget(splitter, 1)
        layout.addWidget(self.errands)
        layout.addWidget(self.receipt)
        for notice in (self.notice, self.errands, self.receipt):
            notice.hide()

    def _build_menus(self) -> None:
        keys = QKeySequence.StandardKey
        file = self.menuBar().addMenu("&File")
        _action(file, "&Open data…", self.choose_file, keys.Open)
        examples, simulators = file.addMenu("Open an &example"), file.addMenu("&Simulate")
        for entry in ENTRIES:
            for name, title in entry.examples.items():
                open_example = partial(self.controller.open_example, entry, name)
                _action(examples, literal(title), open_example)
            if entry.takes is None:
                simulate = partial(self.controller.add_analysis, entry, None)
                _action(simulators, literal(entry.title), simulate)
        file.addSeparator()
        self.export_action = _action(file, "E&xport result…", self._export, "Ctrl+E")
        file.addSeparator()
        _action(file, "&Quit", self.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

        self._analysis_menu = menu = self.menuBar().addMenu("&Analysis")
        self.run_action = _action(menu, "&Run", lambda: self._do(self.controller.run), "Ctrl+R")
        self.cancel_action = _action(
            menu, "&Cancel", lambda: self._do(self.controller.cancel), keys.Cancel
        )
        menu.addSeparator()
        self.add_menu = menu.addMenu("&Add analysis")
        self.remove_action = _action(menu, "Re&move from project", self._remove, keys.Delete)
        self.remove_action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

        view = self.menuBar().addMenu("&View")
        _action(view, "&Start page", lambda: self.tree.setCurrentIndex(self.tree.rootIndex()))
        view.addSeparator()
        _action(view, "Go to &project", lambda: self.tree.setFocus(), "Ctrl+1")
        _action(view, "Go to &result", lambda: _focus(self._centre), "Ctrl+2")
        _action(view, "Go to s&ettings", lambda: _focus(self._settings), "Ctrl+3")

        about = _action(self.menuBar().addMenu("&Help"), "&About Choicescope", self._about)
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def choose_file(self) -> None:
        kinds = "Data files (*.csv *.tsv *.txt);;All files (*)"
        names, _ = QFileDialog.getOpenFileNames(self, "Open data", self.controller.folder, kinds)
        for path in map(Path, names):
            self.controller.folder = str(path.parent)
            self.controller.open_file(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.controller.open_file(Path(url.toLocalFile()))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.controller.close()
        super().closeEvent(event)

    def _restructure(self) -> None:
        workspace = self.controller.workspace
        self.tree.rebuild()
        if self.item and self.item not in workspace:
            if last := self.tree.last():
                self.tree.choose(last)
            else:
                self._show(None)
        for item in [item for item in self.pages if item not in workspace]:
            discard(self.pages.pop(item))
            if item in self.forms:
                discard(self.forms.pop(item))

    def _show(self, item: Item | None) -> None:
        self.item = item
        if item and item not in self.pages:
            self._build_page(item)
        self._centre.setCurrentWidget(self.pages[item] if item else self.start)
        if item in self.forms:
            self._settings.setCurrentWidget(self.forms[item])
        self._settings.setVisible(item in self.forms)
        self._project.setVisible(self.tree.last() is not None)
        self.setWindowTitle(f"{item.name} – Choicescope" if item else "Choicescope")

        self.add_menu.clear()
        source = item.source if isinstance(item, AnalysisItem) else item
        for entry in source.entries if source else ():
            add = partial(self.controller.add_analysis, entry, source)
            _action(self.add_menu, literal(entry.title), add)
        self.add_menu.setEnabled(not self.add_menu.isEmpty())
        self._add_button.setEnabled(not self.add_menu.isEmpty())
        self._enable_actions()

    def _build_page(self, item: Item) -> None:
        # These need pandas and pyqtgraph, which the start page does without.
        from choicescope_desktop.pages.analysis import AnalysisPage
        from choicescope_desktop.pages.data import DataPage

        if isinstance(item, DataItem):
            self.pages[item] = DataPage(self.controller, item)
        else:
            self.pages[item] = AnalysisPage(self.controller, item)
            self.forms[item] = SettingsForm(self.controller, item)
            self._settings.addWidget(self.forms[item])
        self._centre.addWidget(self.pages[item])

    def _refresh(self, item: AnalysisItem) -> None:
        self.tree.refresh(item)
        if item in self.forms:
            self.forms[item].refresh()
        self._enable_actions()

    def _enable_actions(self) -> None:
        item = self.item if isinstance(self.item, AnalysisItem) else None
        self.run_action.setEnabled(item is not None)
        self.cancel_action.setEnabled(bool(item and item.run))
        self.export_action.setEnabled(bool(item and item.exportable))
        self.remove_action.setEnabled(self.item is not None)

    def _do(self, command: Callable[[AnalysisItem], None]) -> None:
        if isinstance(self.item, AnalysisItem):
            command(self.item)

    def _export(self) -> None:
        from choicescope_desktop.exporting import export_result

        self._do(partial(export_result, self, self.controller))

    def _remove(self) -> None:
        if self.item:
            self.controller.remove(self.item)

    def _offer_menu(self, place: QPoint) -> None:
        if self.tree.itemAt(place):
            self._analysis_menu.popup(self.tree.viewport().mapToGlobal(place))

    def _show_errands(self) -> None:
        errands = self.controller.errands
        if errands:
            cancel = "Cancel" if any(errand.can_cancel for errand in errands) else ""
            self.errands.set(f"{errands[-1].doing}…", action=cancel, share=0)
        self.errands.setVisible(bool(errands))

    def _announce(self, text: str) -> None:
        self.receipt.set(text, action="Dismiss")
        self.receipt.show()

    def _complain(self, text: str) -> None:
        earlier = self.notice.message.text().splitlines()[-4:] if self.notice.isVisible() else []
        self.notice.set("\n".join(dict.fromkeys([*earlier, text])), "error", "Dismiss")
        self.notice.show()

    def _about(self) -> None:
        box = QMessageBox(self)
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


def _action(
    menu: QMenu,
    text: str,
    call: Callable[[], object],
    keys: QKeySequence.StandardKey | str = "",
) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: call())
    return action


def _focus(stack: QStackedWidget) -> None:
    if stack.isVisible():
        stack.currentWidget().setFocus(Qt.FocusReason.ShortcutFocusReason)
