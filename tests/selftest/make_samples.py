"""Write the self-test's table in every format. It needs xlwt, which nothing else does.

pip install xlwt; python tests/selftest/make_samples.py
"""

import struct
import sys
import zipfile
from pathlib import Path

import pyreadstat
import rdata
import xlwt

from choicescope.selftest.formats import FOLDER, TABLE

sys.path.insert(0, str(Path(__file__).parents[1]))
from importing.test_formats import OFFICE, write_ods, write_xlsx

ROWS = [list(TABLE), *TABLE.to_numpy().tolist()]


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate(ROWS):
        for column, value in enumerate(cells):
            sheet.write(row, column, value)
    book.save(path)


def write_xlsb(path):
    """No library writes it. These are the fewest records of [MS-XLSB] that hold a sheet."""

    def record(kind, body=b""):
        start = bytes([kind]) if kind < 128 else bytes([kind % 128 + 128, kind // 128])
        return start + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def cell(column, value):
        start = struct.pack("<II", column, 0)
        if isinstance(value, str):
            return record(6, start + text(value))
        return record(5, start + struct.pack("<d", value))

    rows = b"".join(
        record(0, struct.pack("<I13x", row)) + b"".join(cell(*each) for each in enumerate(cells))
        for row, cells in enumerate(ROWS)
    )
    size = record(148, struct.pack("<4I", 0, len(ROWS) - 1, 0, len(ROWS[0]) - 1))
    sheets = record(143) + record(156, struct.pack("<II", 0, 1) + text("r1") + text("Data"))
    link = (
        f'<Relationships xmlns="{OFFICE}/package/2006/relationships"><Relationship Id="r1" '
        f'Type="{OFFICE}/officeDocument/2006/relationships/{{}}" Target="{{}}"/></Relationships>'
    )
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", link.format("officeDocument", "xl/workbook.bin"))
        book.writestr("xl/_rels/workbook.bin.rels", link.format("worksheet", "worksheets/s.bin"))
        book.writestr(
            "xl/workbook.bin", record(131) + sheets + record(144) + record(157) + record(132)
        )
        book.writestr(
            "xl/worksheets/s.bin",
            record(129) + size + record(145) + rows + record(146) + record(130),
        )


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    path = (FOLDER / "table").with_suffix
    TABLE.to_csv(path(".csv"), index=False, sep=";", decimal=",", encoding="utf-8-sig")
    TABLE.to_csv(path(".tsv"), index=False, sep="\t")
    TABLE.to_csv(path(".txt"), index=False, sep="\t", encoding="utf-16")
    TABLE.to_csv(path(".dat"), index=False, sep=" ", encoding="cp1252")
    for suffix in (".xlsx", ".xlsm"):
        write_xlsx(path(suffix), {"Data": ROWS})
    write_xlsb(path(".xlsb"))
    write_xls(path(".xls"))
    write_ods(path(".ods"), ROWS)
    pyreadstat.write_dta(TABLE, path(".dta"))
    pyreadstat.write_sav(TABLE, path(".sav"))
    pyreadstat.write_sav(TABLE, path(".zsav"), compress=True)
    frame = TABLE.astype({"choice": object, "town": object})
    rdata.write_rds(path(".rds"), frame)
    rdata.write_rda(path(".rda"), {"choices": frame}, compression="bzip2")
    rdata.write_rda(path(".rdata"), {"choices": frame}, compression="xz")

    wide = TABLE.add_prefix("risk.1.player.")
    wide.insert(0, "participant.code", ["k3x9", "p7q2"])
    wide.to_csv(FOLDER / "otree.csv", index=False)
    lines = [["240101_0900", 1, "subjects", 1 if at else "Period", *x] for at, x in enumerate(ROWS)]
    text = "".join("\t".join(map(str, line)) + "\r\n" for line in lines)
    (FOLDER / "ztree.xls").write_bytes(text.encode())


if __name__ == "__main__":
    main()
