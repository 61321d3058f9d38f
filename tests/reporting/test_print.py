"""The formats that are set for print: LaTeX and Word."""

import shutil
import subprocess
from dataclasses import replace

import docx
import pytest

import choicescope as cs
from choicescope.reporting.fitting import fit, shown_in, span, split
from choicescope.reporting.journal import set_table
from choicescope.reporting.latex_text import escape
from choicescope.results import Page
from reporting.table_samples import CONTROL, FOREIGN, LATIN, large, models, texts


def compiled(folder, program, tables, preamble="", size=10):
    """The log and the text of a paper that loads only what the file's first line asks for."""
    if not (shutil.which(program) and shutil.which("pdftotext")):
        pytest.skip(f"needs {program} and pdftotext")
    source = cs.save_table(Page(tables=tables), folder / "tables.tex").read_text(encoding="utf-8")
    needs = source.splitlines()[0].removeprefix("% Needs ")
    body = r"\begin{document}\listoftables\input{tables}\end{document}"
    paper = rf"\documentclass[{size}pt]{{article}}{preamble}{needs}{body}"
    (folder / "paper.tex").write_text(paper)
    for _ in range(2):  # long tables settle their widths on the second run
        command = [program, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        run = subprocess.run(command, cwd=folder, capture_output=True)
        assert run.returncode == 0, run.stdout[-800:]
    text = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder)
    return (folder / "paper.log").read_text(errors="replace"), text.decode()


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("50% & $_", r"50\% \& \$\_"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("α ≥ −1", r"$\alpha$ $\geq$ $-$1"),
        ("x₁₂ σ̂", r"x${}_{12}$ $\hat{\sigma}$"),
        ("[a]--", "{}[a]-{}-"),
        ("Müller", "Müller"),
        ("id 你好", r"id \inChinese{你好}"),
        ("ع 12 ب", r"\leavevmode\beginR\inArabic{ع 12 ب}\endR{}"),
    ],
)
def test_text_stays_text_in_latex(text, latex):
    assert escape(text) == latex


def test_pdflatex_sets_every_table_within_the_page(tmp_path):
    signs = "αβγδεζηθικλμνξοπρςστυφχψω ΓΔΛΣΩ ≥≤≠≈×±∞→⌈⌉ ½ ² ₁ – — ‘a’ “b” … é ł ø"
    awkward = texts([*LATIN, *CONTROL, signs], "50% & $_ [x]", ("<b> #",))
    log, text = compiled(tmp_path, "pdflatex", (awkward, models(5), models(12), large()))
    assert "Overfull" not in log
    assert "Float too large" not in log
    for words in ("=SUM(A1)", "<b>", "50% & $", "[x]", "*a", "a--b", r"a\x07b", "(0.030)"):
        assert words in text
    assert "Model 12" in text
    assert text.count("The last word.") == 1
    assert "Table 5" not in text  # the parts of a table share its number


def test_xelatex_sets_other_scripts(tmp_path):
    fonts = shutil.which("fc-list") and subprocess.check_output(["fc-list"], text=True)
    if not (fonts and "Noto Serif CJK SC" in fonts and "Noto Naskh Arabic" in fonts):
        pytest.skip("needs the Noto fonts")
    table = texts([*FOREIGN, *LATIN], "受试者 α", ("ملاحظة",))
    log, text = compiled(tmp_path, "xelatex", (table,), r"\usepackage{fontspec}")
    assert "Missing character" not in log
    assert "你好，世界" in text
    assert "Привет" in text


def test_a_wide_table_is_split_with_no_column_lost():
    table = set_table(large())
    parts = split(table, fit(table, 39), 39)
    assert all(span(part) <= 39 and part[0].place == 0 for part in parts)
    assert [column.place for part in parts for column in part[1:]] == list(range(1, 27))


def test_a_part_of_a_table_leaves_out_the_rows_of_other_models():
    table = models(12)
    names = [name for name in table.frame if table.column(name).error]
    frame = table.frame.copy()
    frame.loc[0, [x for name in names[1:] for x in (name, table.column(name).error)]] = None
    printed = set_table(replace(table, frame=frame))
    first, *others = (shown_in(printed, part) for part in split(printed, fit(printed, 39), 39))
    assert first.rows == printed.rows and {part.rows for part in others} == {printed.rows[1:]}


def test_a_tall_table_of_models_stays_in_one_piece_on_a_page_of_larger_type(tmp_path):
    table = models(6)
    table = replace(table, frame=table.frame.iloc[[0, 1, 2] * 5 + [0, 1, 3, 4]])
    log, text = compiled(
        tmp_path, "pdflatex", (table, replace(table, frame=table.frame.iloc[:, :4])), size=12
    )
    assert "continued" not in text
    assert "Float too large" not in log
    assert "Overfull" not in log


def test_word_holds_the_very_text_and_fits_the_page(tmp_path):
    awkward = [*LATIN, *FOREIGN, *CONTROL]
    tables = (texts(awkward, "<b> &", ("=A1",)), models(), large(rows=4))
    document = docx.Document(cs.save_table(Page(tables=tables), tmp_path / "all.docx"))
    cells = [cell.text for cell in document.tables[0].column_cells(0)]
    assert cells == ["<b> &", *(text.replace("\x07", r"\x07") for text in awkward)]
    assert document.tables[1].cell(1, 1).text == "0.457***\n(0.030)"
    assert [line.text for line in document.paragraphs[:2]] == ["Table 1. <b> &", "Notes: =A1"]
    page = document.sections[0]
    room = page.page_width - page.left_margin - page.right_margin
    assert all(sum(column.width for column in x.columns) <= room for x in document.tables)
