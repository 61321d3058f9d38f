import shutil
import subprocess
from importlib import import_module

import pytest

from choicescope.analyses.references import ANDERSEN_2008, CHOICESCOPE, TVERSKY_KAHNEMAN_1992
from choicescope.reporting.citing import bibtex, reference_line
from choicescope.results.methods import Reference

AWKWARD = Reference(
    "awkward",
    ("Østby, Éva-Marie", "Research and Development Group"),
    2020,
    r"50% & $_ of #1 {DNA \input ~x^2 <b>?",
    "Behavior & Organization",
    pages="1--2",
)
MODULES = ("references", "consistency.methods", "orum.methods")
MODULES += ("compare_models.methods", "welfare_covariates.methods")
WORKS = {
    item
    for name in MODULES
    for item in vars(import_module(f"choicescope.analyses.{name}")).values()
    if isinstance(item, Reference)
}


def test_a_line_has_initials_and_no_gaps():
    assert reference_line(TVERSKY_KAHNEMAN_1992) == (
        "Tversky, A. and Kahneman, D. (1992). Advances in Prospect Theory: Cumulative "
        "Representation of Uncertainty. Journal of Risk and Uncertainty, 5, 297–323. "
        "doi:10.1007/BF00122574"
    )
    assert reference_line(AWKWARD) == (
        f"Østby, É.-M. and Research and Development Group (2020). {AWKWARD.title} "
        "Behavior & Organization, 1–2."
    )


def test_each_work_has_a_key_and_a_citation_of_its_own():
    assert len({work.key for work in WORKS}) == len(set(map(str, WORKS))) == len(WORKS)


def test_bibtex_is_ascii_with_one_entry_a_key():
    text = bibtex([ANDERSEN_2008, CHOICESCOPE, ANDERSEN_2008])
    assert text.count("@") == 2 and r"Rutstr{\"{o}}m, E. E." in text
    assert "author = {{The Choicescope contributors}}" in text
    assert bibtex([*WORKS, AWKWARD]).isascii()


@pytest.mark.skipif(
    not all(map(shutil.which, ("pdflatex", "bibtex", "pdftotext"))), reason="needs TeX and poppler"
)
def test_bibtex_compiles_and_prints_text_as_text(tmp_path):
    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, check=True, capture_output=True
        ).stdout.decode()

    (tmp_path / "works.bib").write_text(bibtex([*WORKS, AWKWARD]))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\begin{document}\nocite{*}"
        r"\bibliographystyle{abbrv}\bibliography{works}\end{document}"
    )
    latex = "pdflatex", "-halt-on-error", "-interaction=batchmode", "paper"
    run(*latex)
    assert "Warning" not in run("bibtex", "paper")
    run(*latex)
    printed = " ".join(run("pdftotext", "paper.pdf", "-").split())
    assert "50% & $" in printed and r"#1 {DNA \input" in printed and "<b>?" in printed
    assert "Research and Development Group" in printed and f"[{len(WORKS) + 1}]" in printed
