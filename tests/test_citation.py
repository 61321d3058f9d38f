import re
from pathlib import Path

from choicescope import __version__
from choicescope.analyses.references import ALEKSEEV_2019, APESTEGUIA_BALLESTER_2024, CHOICESCOPE

TEXT = (Path(__file__).parents[1] / "CITATION.cff").read_text(encoding="utf-8")


def test_the_version_is_the_packages():
    assert re.findall(r'^version: "(.*)"$', TEXT, re.MULTILINE) == [__version__]


def test_it_names_the_works_as_results_do():
    assert f"- name: {CHOICESCOPE.authors[0]}\n" in TEXT
    papers = ALEKSEEV_2019, APESTEGUIA_BALLESTER_2024
    assert re.findall(r'title: "(.*)"\n +year: (\d+)', TEXT) == [
        (paper.title, str(paper.year)) for paper in papers
    ]
    names = re.findall(r"family-names: (.*)\n +given-names: (.*)", TEXT)
    assert list(map(", ".join, names)) == [name for paper in papers for name in paper.authors]
