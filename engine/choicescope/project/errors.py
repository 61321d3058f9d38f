"""What can go wrong with a project or its file."""

from choicescope.errors import ChoicescopeError, OutputError


class ProjectError(ChoicescopeError):
    """A project cannot be opened, or an edit to it makes no sense."""


class WouldOverwrite(OutputError):
    """Saving would replace a file that is not as this project last saw it."""

    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(f"{reason} {advice}")
        self.reason = reason
