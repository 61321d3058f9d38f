"""References as a reference list prints them, and as BibTeX."""

import re
import unicodedata
from collections.abc import Iterable

from choicescope.results.methods import Reference
from choicescope.wording import listed

# BibTeX's field for `Reference.venue`, by the kind of work. Any other kind has `howpublished`.
VENUES = {
    "article": "journal",
    "book": "publisher",
    "incollection": "booktitle",
    "inproceedings": "booktitle",
    "phdthesis": "school",
    "techreport": "institution",
    "unpublished": "note",
}
# BibTeX counts even escaped braces, so those go by name.
SYMBOLS = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_"},
        "\\": r"{\textbackslash}",
        "{": r"{\textbraceleft}",
        "}": r"{\textbraceright}",
        "~": r"{\textasciitilde}",
        "^": r"{\textasciicircum}",
        "<": r"{\textless}",
        ">": r"{\textgreater}",
        "–": "--",
        "—": "---",
        "‘": "`",
        "’": "'",
        "“": "``",
        "”": "''",
        "ø": r"{\o}",
        "Ø": r"{\O}",
        "ł": r"{\l}",
        "Ł": r"{\L}",
        "ß": r"{\ss}",
    }
)
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def reference_line(reference: Reference) -> str:
    """'Prelec, D. (1998). The Probability Weighting Function. Econometrica, 66, 497-527.'"""
    authors = listed([_initialled(name) for name in reference.authors], len(reference.authors))
    place = ", ".join(filter(None, [reference.venue, reference.volume, _pages(reference)]))
    parts = [f"{authors} ({reference.year})", reference.title, place]
    line = " ".join(part if part[-1] in ".?!" else f"{part}." for part in parts if part)
    return f"{line} doi:{reference.doi}" if reference.doi else line


def bibtex(references: Iterable[Reference]) -> str:
    """A .bib file, with one entry for each key."""
    return "\n".join(map(_entry, {item.key: item for item in references}.values()))


def _entry(reference: Reference) -> str:
    # Braces keep an organisation's name in one piece, and a title's capitals as they are.
    authors = [_tex(name) if "," in name else f"{{{_tex(name)}}}" for name in reference.authors]
    fields = {
        "author": " and ".join(authors),
        "title": f"{{{_tex(reference.title)}}}",
        VENUES.get(reference.kind, "howpublished"): _tex(reference.venue),
        "year": reference.year,
        "volume": _tex(reference.volume),
        "pages": _tex(_pages(reference)),
        "doi": reference.doi,  # styles set it verbatim
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{reference.kind}{{{reference.key},\n{lines}}}\n"


def _tex(text: str) -> str:
    """BibTeX works on bytes, and would cut an accented initial in two."""

    def accented(letter: str) -> str:
        base, *marks = list(unicodedata.normalize("NFD", letter))
        plain = not (base.isascii() and len(marks) == 1 and marks[0] in ACCENTS)
        return letter if plain else f"{{\\{ACCENTS[marks[0]]}{{{base}}}}}"

    return "".join(map(accented, unicodedata.normalize("NFC", text).translate(SYMBOLS)))


def _pages(reference: Reference) -> str:
    return re.sub("[-–]+", "–", reference.pages)


def _initialled(author: str) -> str:
    family, _, given = author.partition(",")
    initials = re.sub(r"(\w)[^\s.-]*\.?", r"\1.", given.strip())
    return f"{family}, {initials}" if initials else family
