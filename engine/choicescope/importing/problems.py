"""What is wrong with a file, where, and what to do: gathered, so that all is told at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from choicescope.errors import DataError

MOST_TOLD = 20


@dataclass(frozen=True)
class Place:
    """A cell of a source file."""

    file: str
    part: str  # the sheet or table, where the file has several
    row: int  # as a spreadsheet shows it
    column: str
    index: int  # among the table's rows of data, from 0

    def __str__(self) -> str:
        parts = [Path(self.file).name, self.part, f"row {self.row}", self.column]
        return ", ".join(filter(None, parts))


@dataclass(frozen=True)
class Problem:
    text: str  # what is wrong, and what to do
    place: Place | None = None  # the first cell at fault

    def __str__(self) -> str:
        return f"{self.place}: {self.text}" if self.place else self.text


class ImportProblems(DataError):
    def __init__(self, problems: Sequence[Problem]) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        lines = [str(problem) for problem in self.problems[:MOST_TOLD]]
        if len(self.problems) > MOST_TOLD:
            lines.append(f"And {len(self.problems) - MOST_TOLD:,} more.")
        if len(lines) > 1:
            lines = [f"There are {len(self.problems):,} problems.", *(f"- {x}" for x in lines)]
        super().__init__("\n".join(lines))


def problems_in(error: DataError) -> tuple[Problem, ...]:
    return error.problems if isinstance(error, ImportProblems) else (Problem(str(error)),)


class Problems(list[Problem]):
    @contextmanager
    def gather(self) -> Iterator[None]:
        """Keep a `DataError` for later, and carry on after the block."""
        try:
            yield
        except DataError as error:
            self.extend(problems_in(error))

    def raise_any(self) -> None:
        if self:
            raise ImportProblems(self)
