"""Light and dark colours, which follow the system's."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Theme:
    paper: str  # behind results
    side: str  # behind the project and the settings
    ink: str
    muted: str
    line: str
    accent: str
    on_accent: str
    picked: str  # behind what is selected
    doubt: str  # behind a warning
    error: str  # behind an error
    error_ink: str


LIGHT = Theme(
    paper="#ffffff",
    side="#f3f5f7",
    ink="#1c2329",
    muted="#5c6770",
    line="#d5dae0",
    accent="#0068a3",
    on_accent="#ffffff",
    picked="#d9ebf7",
    doubt="#fdf1d6",
    error="#fde4df",
    error_ink="#b3290f",
)
DARK = Theme(
    paper="#1b1f23",
    side="#252a30",
    ink="#e6e9ec",
    muted="#a0aab4",
    line="#3d454e",
    accent="#56b4e9",
    on_accent="#0d1b24",
    picked="#21435a",
    doubt="#463a1b",
    error="#522620",
    error_ink="#ff9c88",
)

# Widgets name their `role`, and the sheet alone says what that looks like.
SHEET = Template("""
[role=muted] { color: $muted; }
[role=error] { color: $error_ink; }
[role=doubt] { background: $doubt; border-radius: 4px; padding: 5px 8px; }
[role=notice-plain] { background: $side; border-radius: 5px; }
[role=notice-doubt] { background: $doubt; border-radius: 5px; }
[role=notice-error] { background: $error; border-radius: 5px; }
QPushButton[role=primary] { background: $accent; color: $on_accent; font-weight: 600;
    border: 2px solid $accent; border-radius: 5px; padding: 4px 16px; }
QPushButton[role=primary]:focus { border-color: $ink; }
QPushButton[role=primary]:disabled { background: $line; border-color: $line; color: $muted; }
QPushButton[role=link] { color: $accent; border: 1px solid transparent; border-radius: 4px;
    padding: 2px 5px; text-align: left; }
QPushButton[role=link]:hover { background: $picked; }
QPushButton[role=link]:focus { border-color: $accent; }
QPushButton[role=link]:disabled { color: $muted; }
QPushButton[role=card] { background: $paper; border: 1px solid $line; border-radius: 8px; }
QPushButton[role=card]:hover { background: $picked; }
QPushButton[role=card]:focus { border: 2px solid $accent; }
QTreeWidget { background: $side; border: 1px solid transparent; border-radius: 3px; }
QTreeWidget:focus { border-color: $accent; }
QTreeWidget::item { padding: 4px 0; }
QTabWidget::pane { border: none; border-top: 1px solid $line; }
QTabBar::tab { color: $muted; padding: 7px 14px; border-bottom: 2px solid transparent; }
QTabBar::tab:selected { color: $ink; border-color: $accent; }
QTabBar::tab:hover, QTabBar::tab:focus { background: $side; }
QTabWidget::tab-bar { left: 18px; }
QLineEdit { background: $paper; border: 1px solid $line; border-radius: 3px; padding: 2px; }
QLineEdit:focus { border-color: $accent; }
QTableView { border: 1px solid $line; }
QTableView:focus { border-color: $accent; }
QTableView::item { padding: 0 5px; }
QHeaderView::section { background: $side; border: none; border-bottom: 1px solid $line;
    padding: 3px 8px; }
QHeaderView::section:hover { background: $picked; }
QHeaderView { background: $side; }
QCheckBox::indicator:unchecked { background: $paper; border: 1px solid $muted; border-radius: 2px; }
QCheckBox::indicator:unchecked:focus { border-color: $accent; background: $picked; }
QRadioButton::indicator { width: 12px; height: 12px; background: $paper; border: 1px solid $muted;
    border-radius: 7px; }
QRadioButton::indicator:checked { width: 6px; height: 6px; border: 4px solid $accent; }
QRadioButton::indicator:focus { background: $picked; }
QSlider::groove { background: $line; height: 4px; border-radius: 2px; }
QSlider::handle { background: $accent; border: 2px solid $accent; width: 12px; margin: -6px 0;
    border-radius: 8px; }
QSlider::handle:focus { border-color: $ink; }
QSplitter::handle { background: $line; }
QProgressBar { background: $line; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
""")


def current() -> Theme:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def follow_system(application: QApplication) -> None:
    def follow(scheme: Qt.ColorScheme) -> None:
        known = {Qt.ColorScheme.Light: LIGHT, Qt.ColorScheme.Dark: DARK}
        apply(application, known.get(scheme, unstated))

    unstated = current()  # some Linux desktops give a palette and name no scheme
    application.setStyle("Fusion")  # the one style that takes a palette on every system
    follow(application.styleHints().colorScheme())
    application.styleHints().colorSchemeChanged.connect(follow)


def apply(application: QApplication, theme: Theme) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.side), QColor(theme.side))
    for colour, roles in (
        (theme.paper, (role.Base, role.ToolTipBase)),
        (theme.side, (role.AlternateBase,)),
        (theme.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    application.setPalette(palette)
    application.setStyleSheet(SHEET.substitute(asdict(theme)))
