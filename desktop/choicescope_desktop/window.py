"""The main window: the project on the left, a page in the centre, its settings on the right."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QPoint, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from choicescope.project import AnalysisItem, DataItem, Item
from choicescope_desktop.controller import Controller
from choicescope_desktop.files import Files
from choicescope_desktop.form import SettingsForm
from choicescope_desktop.live import Live
from choicescope_desktop.memory import remembered
from choicescope_desktop.menus import Menus
from choicescope_desktop.start import StartPage
from choicescope_desktop.tabbing import tab_on
from choicescope_desktop.tree import ProjectTree
from choicescope_desktop.widgets import Notice, button, column, discard, label


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.controller = Controller(self)
        self.files = Files(self, self.controller)
        self.item: Item | None = None
        self.pages: dict[Item, QWidget] = {}
        self.forms: dict[Item, SettingsForm] = {}
        self.comparison: QWidget | None = None
        self._compared: tuple[AnalysisItem, ...] = ()
        self._leaving = False
        self.menus = Menus(self)
        self._build_panes()
        self.controller.edited.connect(self._follow_project)
        self.controller.restructured.connect(self._restructure)
        self.controller.changed.connect(self._refresh)
        self.controller.errands_changed.connect(self._show_errands)
        self.controller.succeeded.connect(self._announce)
        self.controller.failed.connect(self._complain)
        self.setAcceptDrops(True)
        self.resize(QSize(1366, 860).boundedTo(self.screen().availableSize() - QSize(0, 32)))
        for key, restore in (("window", self.restoreGeometry), ("panes", self.panes.restoreState)):
            if isinstance(layout := remembered().value(key), QByteArray):
                restore(layout)
        self._show(None)

    @property
    def live(self) -> Live | None:
        return self.controller.live(self.item) if isinstance(self.item, AnalysisItem) else None

    def _build_panes(self) -> None:
        self.tree = ProjectTree(self.controller)
        self.tree.chosen.connect(self._show)
        self.tree.addAction(self.menus.remove)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._offer_menu)
        self.run_due = button("Run out of date", self.controller.run_due, "primary")
        self.run_due.setToolTip("Run every analysis that has no current result")
        self._add_button = button("Add analysis", lambda: None)
        self._add_button.setMenu(self.menus.add)
        self._project = QWidget()
        left = column(self._project, margin=10)
        left.setContentsMargins(10, 14, 10, 12)
        left.addWidget(label("Project", scale=1.15, bold=True))
        left.addWidget(self.tree, 1)
        left.addWidget(self.run_due)
        left.addWidget(self._add_button)
        left.addWidget(button("Import data…", self.files.importer.choose))

        self.start = StartPage(self.controller, self.files)
        self._centre, self._settings = QStackedWidget(), QStackedWidget()
        self._blank = QWidget()
        self._centre.addWidget(self.start)
        self._centre.addWidget(self._blank)
        self.panes = splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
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

    def focus_pane(self, place: int) -> None:
        pane = (self.tree, self._centre.currentWidget(), self._settings.currentWidget())[place]
        if pane and pane.isVisible():
            pane.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def compare(self, other: AnalysisItem) -> None:
        """Show the chosen analysis's result beside another's, until something else is chosen."""
        from choicescope_desktop.pages.compare import ComparePage

        if live := self.live:
            self.tree.choose(None)
            sides = live, self.controller.live(other)
            self._compared = live.item, other
            self.comparison = ComparePage(self.controller, sides, lambda: self._present(live.item))
            self._centre.setCurrentIndex(self._centre.addWidget(self.comparison))
            self.focus_pane(1)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return tab_on(self, forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.files.open([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        if (self.controller.project.modified or self.files.saving) and not self._leaving:
            event.ignore()
            self.files.leave(self._leave)
            return
        settings = remembered()
        settings.setValue("window", self.saveGeometry())
        settings.setValue("panes", self.panes.saveState())
        self.files.importer.close()
        self.controller.close()
        self.files.autosave.start_over()
        super().closeEvent(event)

    def _leave(self) -> None:
        self._leaving = True
        self.close()

    def _restructure(self, show: Item | None) -> None:
        project = self.controller.project
        self.tree.rebuild()
        self.menus.compare.clear()  # or it would keep deleted results in memory
        if show:
            self._present(show)
        elif any(item and item not in project for item in (self.item, *self._compared)):
            self.tree.choose(self.tree.last())
        self._project.setVisible(self.tree.last() is not None)
        for item in [item for item in self.pages if item not in project]:
            self._drop(self.pages.pop(item))
            if item in self.forms:
                discard(self.forms.pop(item))

    def _present(self, item: Item) -> None:
        if item is not self.item:
            self.tree.choose(item)
            self.focus_pane(1)

    def _show(self, item: Item | None) -> None:
        self.item = item
        if item and item not in self.pages:
            self._build_page(item)
        # A page takes its place last, or all its plots would be laid out for each passing width.
        self._centre.setCurrentWidget(self._blank)
        if item in self.forms:
            self.forms[item].refresh()
            self._settings.setCurrentWidget(self.forms[item])
        self._settings.setVisible(item in self.forms)
        self._project.setVisible(self.tree.last() is not None)
        self.panes.refresh()
        self._centre.setCurrentWidget(self.pages[item] if item else self.start)
        if self.comparison:
            self._drop(self.comparison)
            self.comparison, self._compared = None, ()
        self.menus.follow_item()
        self._add_button.setEnabled(self.menus.add.isEnabled())
        self._follow_project()

    def _build_page(self, item: Item) -> None:
        # These need pandas and pyqtgraph, which the start page does without.
        from choicescope_desktop.pages.analysis import AnalysisPage
        from choicescope_desktop.pages.data import DataPage

        if isinstance(item, DataItem):
            self.pages[item] = DataPage(self.controller, self.files.importer, item)
        else:
            live = self.controller.live(item)
            self.pages[item] = AnalysisPage(self.controller, live)
            self.forms[item] = SettingsForm(self.controller, live)
            self._settings.addWidget(self.forms[item])
        self._centre.addWidget(self.pages[item])

    def _drop(self, page: QWidget) -> None:
        from choicescope_desktop.pages.page import dismantle

        self._centre.removeWidget(page)
        dismantle(page)

    def _refresh(self, live: Live) -> None:
        self.tree.refresh(live)
        if live.item is self.item:  # another's form is refreshed when it is shown
            self.forms[live.item].refresh()

    def _follow_project(self) -> None:
        name = self.files.name.replace("[*]", "[*][*]")  # Qt's place for the modified mark
        self.setWindowTitle(f"{name}[*] – Choicescope")
        self.setWindowModified(self.controller.project.modified)
        self.menus.refresh()
        self.run_due.setVisible(self.menus.run_due.isEnabled())

    def _offer_menu(self, place: QPoint) -> None:
        if self.tree.itemAt(place):
            self.menus.context.popup(self.tree.viewport().mapToGlobal(place))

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
