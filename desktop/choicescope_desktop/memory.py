"""What the window keeps between starts, in the user's own folder."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

MOST_RECENT = 8


def home() -> Path:
    shared = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("CHOICESCOPE_HOME") or Path(shared, "Choicescope"))


def remembered() -> QSettings:
    return QSettings(str(home() / "window.ini"), QSettings.Format.IniFormat)


def recent_projects() -> list[Path]:
    """The latest first. None is looked for, as a network disk that is away would hang."""
    names = remembered().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def note_recent(path: Path) -> None:
    paths = list(dict.fromkeys([path, *recent_projects()]))[:MOST_RECENT]
    remembered().setValue("recent", [str(each) for each in paths])


def clear_recent() -> None:
    remembered().remove("recent")


def wants_stars() -> bool:
    """Whether tables that are set for print have significance stars."""
    return bool(remembered().value("stars", True, bool))


def want_stars(wanted: bool) -> None:
    remembered().setValue("stars", wanted)
