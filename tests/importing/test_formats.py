import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st

from choicescope import Recipe, import_data, open_table, read_data
from choicescope.errors import DataError
from choicescope.importing import formats, grids
from choicescope.importing.formats import ALIKE, Pasted, Reading
from choicescope.importing.guesses import guess_choices, guess_key
from choicescope.importing.sources import Shelf
from choicescope.jobs import Job
from raw_samples import assert_same, frame

TIDY = frame(
    "subject La1 Lp1 Ra1 Rp1 Ra2 Rp2 choice town",
    ("007", 1.125, 1.0, 9.0, 0.3, 0.0, 0.7, "L", "Århus"),
    ("7", 1500.0, 1.0, 9.0, 0.5, 0.0, 0.5, "R", "Køge"),
)
ROWS = [list(TIDY), *TIDY.to_numpy().tolist()]
OFFICE = "http://schemas.openxmlformats.org"


def write_xlsx(path, sheets, more="", merged=()):
    def cell(row, at, value):
        start = f'<c r="{chr(65 + at)}{row}"'
        if isinstance(value, str) and value.startswith("#"):
            return f'{start} t="e"><v>{value}</v></c>'
        if isinstance(value, str):
            return f'{start} t="inlineStr"><is><t>{value}</t></is></c>'
        return "" if value is None else f"{start}><v>{value}</v></c>"

    links = f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{{}}</Relationships>'
    merges = "".join(f'<mergeCell ref="{span}"/>' for span in merged)
    space = f"{OFFICE}/officeDocument/2006/relationships"
    link = f'<Relationship Id="r{{}}" Type="{space}/{{}}" Target="{{}}"/>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr(
            "_rels/.rels", links.format(link.format(0, "officeDocument", "xl/workbook.xml"))
        )
        names = "".join(
            f'<sheet name="{x}" sheetId="{n}" r:id="r{n}"/>' for n, x in enumerate(sheets)
        )
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{space}"><sheets>{names}</sheets></workbook>'
        )
        own = [link.format(n, "worksheet", f"worksheets/s{n}.xml") for n in range(len(sheets))]
        book.writestr("xl/_rels/workbook.xml.rels", links.format("".join(own)))
        for n, rows in enumerate(sheets.values()):
            body = "".join(
                f'<row r="{row}">{"".join(cell(row, *each) for each in enumerate(cells))}</row>'
                for row, cells in enumerate(rows, start=1)
            )
            book.writestr(
                f"xl/worksheets/s{n}.xml",
                f"<worksheet><sheetData>{body}{more}</sheetData>"
                f"<mergeCells>{merges}</mergeCells></worksheet>",
            )
    return path


def write_ods(path, rows):
    def cell(value):
        kind = 'string" office:string-value' if isinstance(value, str) else 'float" office:value'
        return f'<table:table-cell office:value-type="{kind}="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<a><table:table table:name="S">{body}</table:table></a>')


WRITERS = {
    "xlsx": lambda path: write_xlsx(path, {"Data": ROWS}),
    "xlsx with a title": lambda path: write_xlsx(path, {"Data": [[], ["Pilot"], *ROWS, []]}),
    "xlsx, third sheet": lambda path: write_xlsx(path, {"A": [], "Notes": [["Hi"]], "Data": ROWS}),
    "ods": lambda path: write_ods(path, ROWS),
    "dta": lambda path: pyreadstat.write_dta(TIDY, path),
    "old dta": lambda path: TIDY.astype({"Rp1": "float32"}).to_stata(path, write_index=False),
    "sav": lambda path: pyreadstat.write_sav(TIDY, path),
    "zsav": lambda path: pyreadstat.write_sav(TIDY, path, compress=True),
    "rds": lambda path: rdata.write_rds(
        path,
        TIDY.astype(object)
        .infer_objects()
        .astype({"subject": object, "choice": "category", "town": object}),
    ),
    "rda": lambda path: rdata.write_rda(
        path,
        {"n": np.ones(2), "d": TIDY.astype(dict.fromkeys(["subject", "choice", "town"], object))},
    ),
    "csv.gz": lambda path: path.write_bytes(gzip.compress(TIDY.to_csv(index=False).encode())),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_tidy_table_in_any_format_under_any_name(write, tmp_path):
    write(tmp_path / "table.tmp")
    path = (tmp_path / "table.tmp").rename(tmp_path / "wrong.csv")
    content = path.read_bytes()
    data = read_data(path)
    assert_same(data, read_data(TIDY))
    assert data.covariates["town"].tolist() == ["Århus", "Køge"]
    assert path.read_bytes() == content

    path.write_bytes(content[: len(content) * 2 // 3])
    with pytest.raises(DataError, match="cut off"):
        read_data(path)


def test_sheets(tmp_path):
    path = write_xlsx(tmp_path / "a.xlsx", {"One": ROWS, "Two": ROWS[:2]})
    assert read_data(path).notes == ("Only One was read from a.xlsx, not Two.",)
    assert read_data(path, sheet="two").subjects == ("007",)
    with pytest.raises(DataError, match="It has One and Two"):
        read_data(path, sheet="Three")


def test_a_sheets_error_is_no_empty_cell_and_is_placed(tmp_path):
    rows = [[], [], *([None, *row] for row in ROWS)]
    rows[4][2] = "#DIV/0!"
    with pytest.raises(DataError, match=r"row 5, La1: .*#DIV/0!"):
        read_data(write_xlsx(tmp_path / "a.xlsx", {"Data": rows}))


def test_workbooks_past_the_limits(tmp_path, monkeypatch):
    far = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    with pytest.raises(DataError, match="which is the limit"):
        read_data(write_xlsx(tmp_path / "a.xlsx", {"Data": ROWS}, far))
    monkeypatch.setattr(grids, "MOST_UNPACKED", 10**6)
    with pytest.raises(DataError, match="unpacked, is larger than 1 MB"):
        read_data(write_xlsx(tmp_path / "a.xlsx", {"Data": ROWS}, " " * 10**6))
    monkeypatch.setattr(grids, "MOST_BYTES", 10**6)
    (tmp_path / "a.rds").write_bytes(gzip.compress(bytes(2 * 10**6)))
    with pytest.raises(DataError, match="unpacked, is larger than 1 MB"):
        read_data(tmp_path / "a.rds")


def test_a_sheet_with_no_room_in_memory_is_refused():
    with pytest.raises(DataError, match=r"not enough memory for a\.xlsx"):
        formats._check_room(2**59, "a.xlsx")


def test_a_file_that_excel_holds(tmp_path, monkeypatch):
    with pytest.raises(DataError, match="lock file"):
        read_data(tmp_path / "~$data.xlsx")

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(type(tmp_path), "open", refuse)
    with pytest.raises(DataError, match="If Excel or another program has it open, close it"):
        read_data(tmp_path / "data.xlsx")


def test_stata_labels_and_extended_missing_values(tmp_path):
    coded = TIDY.assign(choice=pd.Series([2, "a"], dtype=object), town=[1, 2])
    pyreadstat.write_dta(
        coded,
        tmp_path / "a.dta",
        column_labels={"town": "Where they live"},
        variable_value_labels={"choice": {1: "left", 2: "right"}, "town": {1: "Ribe", 2: "Vejle"}},
        missing_user_values={"choice": ["a"]},
    )
    table = open_table(tmp_path / "a.dta").table
    assert table["choice"].texts == ("2", ".a") and table["town"].about == "Where they live"
    data = read_data(tmp_path / "a.dta")
    np.testing.assert_equal(data.right, [1, np.nan])
    assert data.covariates["town"].tolist() == ["Ribe", "Vejle"]


@pytest.mark.parametrize(
    ("text", "names", "first"),
    [
        ("a,,A\n1,2,3\n", ["a", "column 2", "A (2)"], ["1", "2", "3"]),
        ("007;0,5;L\n7;1,5;R\n", ["column 1", "column 2", "column 3"], ["007", "0,5", "L"]),
        ("Pilot\n 1  2\n 3 4 \n", ["column 1", "column 2"], ["1", "2"]),
        ("1,2,3\n4,NA,n/a\n", ["column 1", "column 2", "column 3"], ["1", "2", "3"]),
        ("A,B,A\nB,B,B\nA,A,B\n", ["column 1", "column 2", "column 3"], ["A", "B", "A"]),
        ("Lab A, day 1, all, of, it\nid,x,y\n1,2,3\n", ["id", "x", "y"], ["1", "2", "3"]),
        ('id,note\n1,"two\nlines, here"\n', ["id", "note"], ["1", "two\nlines, here"]),
    ],
)
def test_tables_that_are_not_tidy(text, names, first):
    table = open_table(Pasted(text)).table.to_frame()
    assert list(table) == names and table.iloc[0].tolist() == first


def test_codes_stay_text_in_a_long_file_with_no_header():
    assert sorted(open_table(Pasted("007,1\n7,1\n" * 300)).table["column 1"].texts) == ["007", "7"]


def test_a_stated_header():
    assert open_table(Pasted("id,1,2\na,0,1\n"), Reading(header=1)).table.names == ["id", "1", "2"]


def test_ztree_tables_with_headers_that_change():
    lines = [
        "1 globals Period N",
        "1 globals 1 2",
        "1 subjects Period Subject Pick",
        "1 subjects 1 1 0",
        "1 subjects Period Subject Extra Pick",
        "1 subjects 2 1 5 1",
    ]
    text = Pasted("".join(f"240101_0900 {line} \r\n" for line in lines).replace(" ", "\t"))
    opened = open_table(text)
    assert (opened.format, opened.parts) == ("z-Tree", ("subjects", "globals"))
    own = opened.table.to_frame().iloc[:, 2:].to_dict("list")
    assert own == {
        "Period": ["1", "2"],
        "Subject": ["1", "1"],
        "Pick": ["0", "1"],
        "Extra": ["", "5"],
    }
    assert opened.table.row_number.tolist() == [4, 6]
    assert open_table(text, Reading("globals")).table["N"].texts == ("2",)


def test_an_otree_app_has_a_row_a_round():
    header = "participant.code,risk.1.player.pick,risk.2.player.pick,end.1.player.age"
    wide = Pasted(f"{header}\nab,L,R,30\ncd,R,,31\n")
    assert open_table(wide).parts == ("All apps", "risk", "end")
    rows = open_table(wide, Reading("risk")).table.to_frame().to_numpy().tolist()
    assert rows == [["ab", "L"], ["cd", "R"], ["ab", "R"]]


def test_an_odk_repeat_group_holds_the_choices():
    texts = "age,SET-OF-g,KEY\n30,u1/g,u1\n", "pick,PARENT_KEY,KEY\nA,u1,u1/g[1]\n"
    parent, child = (open_table(Pasted(text)).table for text in texts)
    assert guess_choices([parent, child]) == [False, True]
    assert guess_key(child, parent) == ("PARENT_KEY", "KEY")


def test_the_real_wide_export_holds_the_real_app_export(shared_data):
    own = open_table(shared_data / "raw/otree/HLPL.csv").table.to_frame()
    wide = open_table(shared_data / "raw/otree/all_apps_wide.csv", Reading("HLPL")).table.to_frame()
    pd.testing.assert_frame_equal(wide[list(own)], own)


@pytest.mark.parametrize("name", ["170516_1052.xls", "171120_1317.xls"])
def test_every_cell_of_a_real_ztree_file(name, shared_data):
    path = shared_data / "raw/ztree" / name
    found = {}
    for part in open_table(path).parts:
        table = open_table(path, Reading(part)).table
        found |= dict(zip(table.row_number, table.to_frame().to_dict("records"), strict=True))
    for number, line in enumerate(path.read_text().splitlines(), start=1):
        cells = line.rstrip("\t").split("\t")[3:]
        if cells[0] in ("Period", "Subject"):
            header = cells
        else:
            row = found.pop(number)
            assert [row[x] if x in row else row[f"{x} (2)"] for x in header][: len(cells)] == cells
    assert not found


CELLS = st.text('ab7,;"\n \té', max_size=5)


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=6), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_reads_back(rows, separator):
    rows = [["subject", "b", "c"], ["1", "2", "3"], *rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    expected = [[cell.strip() for cell in row] for row in rows[1:] if "".join(row).strip()]
    table = open_table(Pasted(text.getvalue())).table
    assert table.to_frame().to_numpy().tolist() == expected


def test_merged_cells_name_columns_and_hold_for_their_rows(tmp_path):
    rows = [
        [None, "A title"],
        [None, "id", "A", None, "B", None, "choice"],
        [None, None, "prize", "chance", "prize", "chance", None],
        [None, "007", 1, 0.5, 2, 0.25, "A"],
        [None, None, 3, 0.5, 4, 0.25, "B"],
        [],
        [None, 7, 5, 0.5, 6, 0.25, None],
    ]
    merged = ["B1:G1", "B2:B3", "C2:D2", "E2:F2", "G2:G3", "B4:B6"]
    table = open_table(write_xlsx(tmp_path / "a.xlsx", {"S": rows}, merged=merged)).table
    assert table.names == ["id", "A prize", "A chance", "B prize", "B chance", "choice"]
    assert table["id"].rows().tolist() == ["007", "007", "7"]
    assert table["choice"].rows().tolist() == ["A", "B", ""]
    assert table.row_number.tolist() == [4, 5, 7] and "Rows 2 and 3" in table.notes[1]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("id,A,,B,\n,prize,p,prize,p\n1,2,1,3,1", "id,A prize,A p,B prize,B p", 1),
        ("id,Left,,Right,\n,La1,Lp1,Ra1,Rp1\n1,2,1,3,1", "id,La1,Lp1,Ra1,Rp1", 1),
        ("id,age,list,,\n,,1,2,3\n7,30,A,A,B\n8,31,A,B,B", "id,age,list 1,list 2,list 3", 2),
        # Rows of data under a column with no name are no part of the header.
        ("id,choice,\nAnn,L,late\nBo,L,5 minutes", "id,choice,column 3", 2),
        (",q1,q2,q3\nAnn,A,B,A\nBo,A,B,B", "column 1,q1,q2,q3", 2),
        ("id,choice,\n1,1,2\n2,1,1", "id,choice,column 3", 2),
    ],
)
def test_a_header_in_two_rows(text, names, rows):
    table = open_table(Pasted(text)).table
    assert (table.names, len(table)) == (names.split(","), rows)


def test_a_repeated_header_is_counted_and_not_read():
    first, second = (TIDY[at : at + 1].to_csv(index=False) for at in (0, 1))
    data = read_data(Pasted(first + second))
    assert_same(data, read_data(TIDY))
    assert data.notes == ("Not read: the header again, in 1 row (first: row 3).",)


def test_a_sheet_for_each_session(tmp_path):
    sheets = {"Mon": ROWS, "Ages": [["subject", "age"], [7, 30]], "Fri": ROWS[:2], "Blank": []}
    one, two = (write_xlsx(tmp_path / name, sheets) for name in ("one.xlsx", "two.xlsx"))
    columns = {name: name for name in list(TIDY)[:-1]}
    first = import_data(one, Recipe("lotteries", columns))
    assert "Sheets of one.xlsx not read: Ages, Fri and Blank." in first.notes
    every = Recipe.from_text(Recipe("lotteries", columns, reading=Reading(ALIKE)).to_text())
    data = import_data(one, every)
    assert data.subjects == ("Fri/007", "Mon/007", "Mon/7")
    assert "Mon and Fri. Empty, or with other columns: Ages and Blank." in data.notes[0]
    assert import_data([one, two], every).subjects[2:4] == ("one/Mon/7", "two/Fri/007")
    shelf = Shelf()
    place = shelf.open(one, every.reading, Job()).table["La1"].place(2)
    assert (place.part, place.row) == ("Fri", 2) and len(shelf.find(place)) == 1
