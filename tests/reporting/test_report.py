import html
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import choicescope as cs
from choicescope.errors import Cancelled, ChoicescopeError
from choicescope.reporting import report
from choicescope.reporting.outline import Chapter, Report
from choicescope.results import Column, Finding, Page, Result, Table
from choicescope.results import figures as f
from reporting.parts import HOSTILE, METHODS, Options, X, figure, poppler

FORMATS = pytest.mark.parametrize("suffix", ["html", "pdf"])


def result(**parts):
    return Result(**{"title": "Costs", "settings": Options(), "seed": 4321} | parts)


def seen(markup):
    return " ".join(html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", markup)).split())


@pytest.fixture
def read(tmp_path):
    """The words of a report, as a reader sees them."""

    def read(source, suffix, **how):
        path = cs.save_report(source, tmp_path / f"report.{suffix}", **how)
        if suffix == "html":
            return seen(path.read_text("utf-8"))
        return " ".join(poppler("pdftotext", path, "-raw").split())

    return read


@pytest.fixture
def project():
    project = cs.Project()
    for name in ("First", "Second", "Unrun"):
        item = project.add_analysis("simulate", None, cs.SimulationSettings(subjects=1), name=name)
        if name != "Unrun":
            project.run(item)
    return project


@FORMATS
def test_a_report_has_every_part_once(read, suffix):
    frame = pd.DataFrame({"term": ["age"], "b": [-0.5], "se": [0.125], "p": [0.0001]})
    columns = {"b": Column("Estimate", error="se", p_value="p")}
    made = result(
        data_name="pilot.csv",
        sample=("9 subjects", "Excluded: subject 7."),
        findings=(Finding("All is well."), Finding("Excluded: subject 7.", doubt=True)),
        figures=(figure(f.Line(X, X)),),
        tables=(Table("estimates", "Regression", frame, columns, ("A note.",)),),
        methods=METHODS,
    )
    text = read(Report.of(Chapter(made, "Main", "For section 4.", {"numpy": "0.7"})), suffix)
    for words in (
        *("All is well.", "9 subjects", "Excluded: subject 7.", "For section 4.", "A caption."),
        *("A figure's doubt", "Table 1. Regression", "A note.", METHODS.text, "@article{holt2002,"),
        *("Holt, C. A. and Laury", "Model Expected utility", "Seed 4321", "with numpy 0.7"),
    ):
        assert text.count(words) == 1, words
    assert "age−0.500***(0.125)" in text.replace(" ", "")
    assert "run the analysis again" not in text and "Bend" not in text


@FORMATS
def test_users_words_stay_text(read, suffix):
    words = " ".join(HOSTILE)
    table = Table("t", words, pd.DataFrame({"id": HOSTILE}), notes=(words,))
    made = result(sample=(words,), findings=(Finding(f"{words} \x00\ud800"),), tables=(table,))
    text = read(Report.of(Chapter(made, words, f"{words}\nمرحبا")), suffix).replace(" ", "")
    assert [text.count(each.replace(" ", "")) for each in HOSTILE] == [7] * len(HOSTILE)
    assert r"\x00\ud800" in text and ("مرحبا" in text or "مرحبا"[::-1] in text)


@FORMATS
def test_a_wide_table_loses_no_cell_and_a_cut_is_stated(read, suffix):
    cells = np.arange(100, 100 + 3 * 40).reshape(3, 40)
    wide = pd.DataFrame(cells, columns=[f"covariate_{n}" for n in range(40)])
    wide.insert(0, "subject", ["Ana", "Bo", "Cy"])
    long = pd.DataFrame({"subject": [f"s{n}x" for n in range(61)]})
    tables = Table("long", "Long", long), Table("wide", "Wide", wide), Table("no", "No", long[:0])
    text = read(result(tables=tables), suffix, most_rows=60)
    assert set(map(str, cells.flat)) <= set(text.split())
    assert text.count("Ana") == 1 + text.count("continued: further columns")
    shown = len(re.findall(r"s\d+x", text))
    assert f"The first {shown} of 61 rows" in text and "Table 3. Long" in text
    assert "The first" not in read(result(tables=tables[:1]), suffix)


def test_a_number_after_an_arabic_name_keeps_its_place(tmp_path):
    made = result(findings=(Finding("It is 0.1 for مرحبا; 0.2 for others."),))
    boxes = poppler("pdftotext", cs.save_report(made, tmp_path / "a.pdf"), "-bbox")
    name, number = (re.search(rf'xMin="([\d.]+)"[^>]*>[^<]*{x}', boxes) for x in ("ح", r"0\.2"))
    assert float(name[1]) < float(number[1])


def test_a_finding_that_starts_with_an_arabic_name_runs_from_the_left(tmp_path):
    made = result(findings=(Finding("مرحبا pays 0.2 more."),))
    boxes = poppler("pdftotext", cs.save_report(made, tmp_path / "a.pdf"), "-bbox")
    name, verb = (re.search(rf'xMin="([\d.]+)"[^>]*>[^<]*{x}', boxes) for x in ("ح", "pays"))
    assert float(name[1]) < float(verb[1]) < 200


def test_nothing_runs_off_a_page(tmp_path):
    words = {"id": ["x" * 300, "A remark that is long. " * 30], "北京" * 80: [1e8, 2]}
    shown = figure(f.Line(X, X))
    tall = replace(shown, panels=shown.panels * 8)
    table = Table("t", "T" * 200, pd.DataFrame(words))
    made = result(data_name="n" * 200, tables=(table,), figures=(tall,))
    path = cs.save_report(made, tmp_path / "a.pdf", paper="letter")
    boxes = poppler("pdftotext", path, "-bbox")
    assert 'width="612' in boxes and "Continued" in boxes
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) < 560
    assert sum(map(len, re.findall("x{5,}", boxes.replace("\u200b", "")))) > 295


def test_a_short_table_or_a_caption_that_overruns_a_page_goes_on_to_the_next(read):
    rows = [f"{'A remark that is long. ' * 40} row{n}x" for n in range(12)]
    shown = replace(figure(f.Line(X, X)), doubts=tuple(f"doubt{n}x" for n in range(40)))
    text = read(
        result(figures=(shown,), tables=(Table("t", "T", pd.DataFrame({"a": rows})),)), "pdf"
    )
    assert len(re.findall(r"row\d+x", text)) == 12 and len(re.findall(r"doubt\d+x", text)) == 40


@pytest.mark.parametrize("length", [8, 14, 20, 26])
def test_a_table_of_wide_letters_stays_above_the_foot_of_its_pages(tmp_path, length):
    cells = [f"{'WOMAN WHOM MOWED ' * 2}n{n}x" for n in range(5 * length)]
    frame = pd.DataFrame(np.reshape(cells, (length, 5)), columns=list("abcde"))
    path = cs.save_report(result(tables=(Table("t", "T", frame),)), tmp_path / "a.pdf")
    feet = re.findall(r'yMax="([\d.]+)">(n\d+x)', poppler("pdftotext", path, "-bbox"))
    assert len({name for _, name in feet}) == len(cells)
    assert max(float(foot) for foot, _ in feet) < 785


def test_a_pdf_of_very_many_cells_cuts_its_long_tables(read, monkeypatch):
    monkeypatch.setattr(report, "MOST_CELLS", 50)
    made = result(tables=(Table("t", "T", pd.DataFrame({"n": range(60)})),))
    assert "The first 40 of 60 rows" in read(made, "pdf")
    assert "The first" not in read(made, "pdf", most_rows=1000)


@FORMATS
def test_a_project(read, project, suffix):
    first, second, _ = project.analyses
    project.change_note(first, "Our main draw.")
    project.change_settings(second, seed=9)
    text = read(project, suffix)
    for words in (
        "Our main draw.",
        "Table 2.1.",
        "Unrun has no result",
        "Out of date: the settings",
    ):
        assert words in text
    assert "Second" not in read(first, suffix)


def test_a_project_of_the_last_release_asks_for_a_run(read):
    project = cs.open_project(Path(__file__).parents[1] / "project" / "version-1.choicescope")
    item = next(item for item in project.analyses if item.outcome)
    assert "run the analysis again" in read(
        Report.of(replace(Chapter.of(item), result=replace(item.result, figures=()))), "html"
    )


def test_a_page_needs_no_other_file_and_reruns_are_identical(tmp_path):
    made = result(figures=(figure(f.Line(X, X)),), methods=METHODS)
    for suffix in ("pdf", "html"):
        a, b = (cs.save_report(made, tmp_path / f"{name}.{suffix}").read_bytes() for name in "ab")
        assert a == b
    assert set(re.findall(rb'(?:src|href)="(#|data:|.)', a)) == {b"#", b"data:"}
    assert not re.search(rb"<script|url\(|@import", a)


@pytest.mark.parametrize(
    ("source", "name", "how", "message"),
    [
        (result(), "a.docx", {}, "must end in .html or .pdf"),
        (result(), "missing/a.pdf", {}, "cannot be written"),
        (result(), "a.pdf", {"paper": "a3"}, "a4 or letter"),
        (result(), "a.pdf", {"most_rows": 0}, "from 1 to 2,000 rows"),
        ("study.choicescope", "a.pdf", {}, "not str"),
        (cs.Project(), "a.pdf", {}, "no results"),
    ],
)
def test_mistakes_leave_no_file(tmp_path, source, name, how, message):
    with pytest.raises(ChoicescopeError, match=message):
        cs.save_report(source, tmp_path / name, **how)
    assert not list(tmp_path.iterdir())


def test_cancelling_keeps_the_old_report(tmp_path):
    path, job = tmp_path / "a.pdf", cs.Job()
    path.write_text("old")
    job.cancel()
    with pytest.raises(Cancelled):
        cs.save_report(result(), path, job=job)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_everything_shows_itself_in_a_notebook(project):
    table = Table("ids", "Ids", pd.DataFrame({"id": HOSTILE * 20}))
    shown, page = figure(f.Line(X, X)), Page(findings=(Finding("Beware.", doubt=True),))
    data = cs.read_data(project.analyses[0].result.table("choices"), "<b>pilot")
    for thing, words in (
        (result(tables=(table,)), ("Costs", "The first 20 of 120 rows. .table('ids')", *HOSTILE)),
        (table, ("The first 60 of 120 rows. .frame", *HOSTILE)),
        (shown, ("A caption.", "A figure's doubt")),
        (page, ("Take care: Beware.",)),
        (data, ("<b>pilot", data.summary(), "La1", ".to_frame()")),
    ):
        markup = thing._repr_html_()
        assert all(each in seen(markup) for each in words) and "<b>" not in markup
    assert "data:image/png" in shown._repr_html_()


def test_a_notebooks_styles_reach_nothing_else():
    markup = result()._repr_html_()
    assert (
        re.match(r'\s*<div class="choicescope [^"]*mathjax_ignore', markup) and " id=" not in markup
    )
    rules = re.sub(r"(?s)/\*.*?\*/", "", re.search(r"(?s)<style>(.*)</style>", markup)[1])
    selectors = ",".join(re.findall(r"([^{}]+)\{", rules)).split(",")
    assert len(selectors) > 10 and all(s.strip().startswith(".choicescope ") for s in selectors)
