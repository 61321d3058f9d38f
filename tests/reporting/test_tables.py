"""The formats that hold data: each is read back by another library than the one that wrote it."""

import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from python_calamine import CalamineWorkbook

import choicescope as cs
from choicescope.cli import main
from choicescope.errors import OutputError
from choicescope.reporting.pasting import document_html, spreadsheet_text
from choicescope.reporting.tables import TABLE_FORMATS
from choicescope.results import Column, Page, Table
from reporting.table_samples import CONTROL, FOREIGN, LATIN, models, texts

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

AWKWARD = [*LATIN, *FOREIGN, *CONTROL, "中" * 900]


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def read(path):
    if path.suffix == ".csv":
        return pd.read_csv(path)
    if path.suffix == ".dta":
        return pyreadstat.read_dta(path)[0]
    return pd.read_excel(path, engine="calamine")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "dta"])
def test_numbers_read_back_bit_for_bit(tmp_path, suffix):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "x": random.normal(size=300) * 10.0 ** random.integers(-300, 15, 300),
            "gap": [0.1 + 0.2, np.nan, -1.5] * 100,
            "count": [1, -2, 2**40] * 100,
            "some": pd.array([1, None, 3] * 100, dtype="Int64"),
            "yes": [True, False, True] * 100,
        },
        index=np.arange(300)[::-1],
    )
    back = read(cs.save_table(frame, tmp_path / f"t.{suffix}"))
    assert list(back) == list(frame)
    expected = frame.to_numpy(dtype=float, na_value=np.nan)
    np.testing.assert_array_equal(back.to_numpy(dtype=float), expected)


def test_a_workbook_has_every_table_its_notes_and_no_formula(tmp_path):
    odd = Table("a/b" * 20, "Odd", pd.DataFrame({"=x": [np.inf, 2**60, True]}, dtype=object))
    tables = (texts(AWKWARD, "=A1", ("=A2",)), models(), odd, odd, Table("notes", "", odd.frame))
    path = cs.save_table(Page(tables=tables), tmp_path / "all.XLSX")
    book = sheets(path)
    long = ("a_b" * 20)[:31]
    assert list(book) == ["texts", "models", long, f"{long[:29]}_2", "notes_2", "Notes"]
    assert [row[0] for row in book["texts"]] == ["subject", *AWKWARD]
    assert book[long] == [["=x"], ["inf"], [str(2**60)], [True]]
    assert book["Notes"][:4] == [["texts", "=A1"], ["subject", "=A1"], ["x", "x"], ["Note", "=A2"]]
    with zipfile.ZipFile(path) as parts:
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist())


@pytest.mark.filterwarnings("error")
def test_stata_gets_legal_names_labels_and_the_very_text(tmp_path):
    names = ["a b", "a_b", "1st", "if", "_n", "str5", "性别", "x" * 40, "x" * 41, "%", "x²"]
    frame = pd.DataFrame(1.5, index=range(len(AWKWARD)), columns=names).assign(text=AWKWARD)
    labels = {"a b": Column("Cost α", "DKK"), "a_b": Column("中" * 100)}
    back, about = pyreadstat.read_dta(
        cs.save_table(Table("t", "مرحبا", frame, labels), tmp_path / "t.dta")
    )
    assert list(back) == [
        *("a_b", "a_b_2", "v1st", "if_", "_n_", "str5_", "性别"),
        *("x" * 32, "x" * 30 + "_2", "v_", "x2", "text"),
    ]
    assert about.column_labels[:3] == ["Cost α (DKK)", "中" * 79 + "…", "1st"]
    assert about.file_label == "مرحبا"
    assert list(back["text"]) == AWKWARD


def test_infinity_is_not_lost_to_stata(tmp_path):
    frame = pd.DataFrame({"x": [np.inf, 1, -np.inf, np.nan], "empty": [None] * 4})
    back = read(cs.save_table(frame, tmp_path / "t.dta"))
    assert list(back["x"].isna()) == [True, False, True, True]
    assert list(back["x_inf"]) == [1, 0, -1, 0]


@pytest.mark.parametrize("suffix", TABLE_FORMATS)
def test_a_table_with_no_rows_keeps_its_headings(tmp_path, suffix):
    path = cs.save_table(texts(pd.array([], dtype="str")), tmp_path / f"t.{suffix}")
    if suffix in ("tex", "docx"):
        assert path.stat().st_size
    else:
        assert list(read(path)) == ["subject", "x"]


def test_a_frames_own_index_is_written(tmp_path):
    means = pd.DataFrame({"group": ["a", "b"], "x": [1.5, 2.5]}).groupby("group").mean()
    assert cs.save_table(means, tmp_path / "t.csv").read_text() == "group,x\na,1.5\nb,2.5\n"
    assert "mean" in cs.save_table(means.describe(), tmp_path / "t.tex").read_text()


@pytest.mark.parametrize(
    ("source", "file", "name", "cause"),
    [
        (models(), "t.xls", None, "Use one of: .csv, .xlsx, .dta, .tex, .docx"),
        (models(), "absent/t.tex", None, "cannot be written: No such file"),
        (Page(tables=(models(), texts(["a"]))), "t.csv", None, "Name one of: models, texts"),
        (Page(tables=(models(),)), "t.csv", "model", "no table 'model'. The tables are: models"),
        (Page(tables=(models(),)), "models", "t.csv", "The path comes before the table's name"),
        (texts(["x" * 40_000]), "t.xlsx", None, "Row 2 of texts has a text of 40,000"),
        (pd.DataFrame(np.zeros((600_000, 1))), "t.docx", None, "600,000 cells"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "t.csv", None, "more than one column named a"),
        (texts(pd.Series(["\ud800"], dtype=object)), "t.csv", None, "no file can hold"),
        ("models", "t.csv", None, "not str"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_the_old_file(tmp_path, source, file, name, cause):
    old = tmp_path / file.rpartition("/")[2]
    old.write_text("old")
    with pytest.raises(OutputError, match=cause):
        cs.save_table(source, tmp_path / file, name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_copied_text_is_exact_inert_and_in_the_locale():
    frame = pd.DataFrame({"@id": ["=1+1", "a\tb", "1.5"], "x": [-1 / 3, np.nan, 1e-20]})
    assert spreadsheet_text(Table("t", "T", frame), ",").split("\n") == [
        "'@id\tx",
        "'=1+1\t-0,3333333333333333",
        '"a\tb"\t',
        "1.5\t1e-20",
        "",
    ]


def test_copied_html_is_set_as_a_journal_sets_it_and_is_never_markup():
    assert "0.457<sup>***</sup><br>(0.030)" in document_html(models())
    html = document_html(texts(["<i>", "a & b"], "<i>", ("<i>",)))
    assert "<i>" not in html
    assert html.count("&lt;i&gt;") == 4


def test_stars_can_be_switched_off_in_the_library_and_the_command(tmp_path):
    assert "^{***}" not in cs.save_table(models(), tmp_path / "a.tex", stars=False).read_text()
    project = cs.Project()
    item = project.add_data(cs.simulate_lotteries(cs.SimulationSettings(8)).table("choices"))
    project.run(analysis := project.add_analysis("welfare", item, cs.WelfareSettings(bootstrap=0)))
    bare = replace(analysis.outcome.result, figures=())  # which are slow to draw
    analysis.outcome = replace(analysis.outcome, result=bare)
    path, out = str(project.save(tmp_path / "study")), tmp_path / "out"
    for flags, stars in (([], True), (["--no-stars"], False)):
        main(["run", path, "--tables-only", "--formats", "tex", "--out", str(out), *flags])
        main(["report", path, "--out", str(out / "report.html"), *flags])
        assert ("*" in next(out.rglob("relations.tex")).read_text()) == stars
        assert ("** p" in (out / "report.html").read_text(encoding="utf-8")) == stars


def test_csv_keeps_apart_cells_that_compare_equal_and_quotes_every_line_break(tmp_path):
    frame = pd.DataFrame(
        {
            "x": [0.0, -0.0, None, 0.0],
            "mixed": [True, 1, None, 1.0],
            "a,b": ['"', "x\ry", None, "x\ny"],
        }
    )
    assert cs.save_table(frame, tmp_path / "t.csv").read_bytes() == (
        b'x,mixed,"a,b"\n0.0,true,""""\n-0.0,1,"x\ny"\n,,\n0.0,1.0,"x\ny"\n'
    )
    assert cs.save_table(frame[["x"]][2:3], tmp_path / "t.csv").read_bytes() == b'x\n""\n'
