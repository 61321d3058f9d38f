"""Writing a methods paragraph, so that the works it lists are the works it cites."""

from collections.abc import Iterable, Sequence

from choicescope import __version__
from choicescope.analyses.references import CHOICESCOPE
from choicescope.data.dataset import DataSet
from choicescope.results.methods import Methods, Reference
from choicescope.wording import listed


class Paragraph:
    """Sentences in the making. `by` and `cite` word a citation, and note its work."""

    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._works: set[Reference] = set()

    def by(self, work: Reference) -> str:
        """'Holt and Laury (2002)'."""
        self._works.add(work)
        return str(work)

    def cite(self, *works: Reference) -> str:
        """'(Holt and Laury, 2002; Wilcox, 2011)'."""
        named = (self.by(work).removesuffix(f" ({work.year})") + f", {work.year}" for work in works)
        return f"({'; '.join(named)})"

    def say(self, *parts: str | Methods) -> None:
        """Add whole sentences. An empty one is skipped."""
        for part in parts:
            if isinstance(part, Methods):
                self._works.update(part.references)
            self._sentences.append(part.text if isinstance(part, Methods) else part)

    def so_far(self) -> Methods:
        works = sorted(self._works, key=lambda work: (work.authors, work.year, work.title))
        return Methods(" ".join(filter(None, self._sentences)), tuple(works))

    def close(self, seed: int | None) -> Methods:
        """End by naming the software, and the seed unless it is None, as nothing was drawn."""
        seeded = "" if seed is None else f", with random seed {seed}"
        self.say(f"We used Choicescope {__version__} {self.cite(CHOICESCOPE)}{seeded}.")
        return self.so_far()


def exact(value: float) -> str:
    """A setting as it was typed, where `wording.number` would round it."""
    return f"{value:,.15g}".replace("-", "−")


def all_of(items: Iterable[str]) -> str:
    """'a, b and c', however many."""
    names = list(items)
    return listed(names, most=len(names))


def size_of(data: DataSet) -> str:
    return f"The data hold {all_of(data.summary().split(', '))}."


def clauses(parts: Sequence[str]) -> str:
    """'a; b; and c', for parts that hold commas of their own."""
    return "; ".join([*parts[:-1], "and " * (len(parts) > 1) + parts[-1]]) if parts else ""
