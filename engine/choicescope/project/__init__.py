"""Projects: data sets, analyses and results in one file. docs/projects.md has the format.

Importing this loads neither numpy nor pandas, so that the window starts at once.
"""

from choicescope.project.disk import SUFFIX
from choicescope.project.errors import ProjectError, WouldOverwrite
from choicescope.project.items import AnalysisItem, DataItem, Inputs, Item, Outcome, SourceFile
from choicescope.project.model import Project, open_project, read_tidy

__all__ = [
    "SUFFIX",
    "AnalysisItem",
    "DataItem",
    "Inputs",
    "Item",
    "Outcome",
    "Project",
    "ProjectError",
    "SourceFile",
    "WouldOverwrite",
    "open_project",
    "read_tidy",
]
