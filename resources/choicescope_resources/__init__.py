"""Files that ship with Choicescope: the papers' designs, icons and report templates."""

from pathlib import Path


def resource(*parts: str) -> Path:
    return Path(__file__).parent.joinpath(*parts)
