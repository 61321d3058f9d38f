"""How a result was made, for the methods section of a paper."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reference:
    """A work to cite. Authors are written "Family, Given"; `venue` is a journal or a publisher."""

    key: str
    authors: tuple[str, ...]
    year: int
    title: str
    venue: str = ""
    kind: str = "article"  # BibTeX's name for it
    volume: str = ""
    pages: str = ""
    doi: str = ""

    def __str__(self) -> str:
        """As a sentence cites it: Holt and Laury (2002)."""
        names = [author.split(",")[0] for author in self.authors]
        who = " and ".join(names) if len(names) < 3 else f"{names[0]} et al."
        return f"{who} ({self.year})"


@dataclass(frozen=True)
class Methods:
    """A paragraph that is true to the settings used, and the works that it cites."""

    text: str = ""
    references: tuple[Reference, ...] = ()
