import zipfile

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

import choicescope as cs
from choicescope_desktop.exporting.package import PackageDialog
from choicescope_desktop.exporting.report import chapter_of
from choicescope_desktop.exporting.table import copy_table
from choicescope_desktop.memory import want_stars


def test_the_package_holds_the_columns_that_the_dialog_shows(real, tmp_path):
    made = cs.simulate_lotteries(cs.SimulationSettings(subjects=6, pairs=20)).table("choices")
    frame = made.filter(regex=r"^(subject|[LR][ap]\d|choice)$")
    names = [chr(97 + at) * 3 for at in pd.factorize(frame["subject"])[0]]
    others = {"copy": frame["subject"], "age": 30, "town": "<b>", "name": names}
    frame.assign(**others).to_csv(tmp_path / "a.csv", index=False)
    source = real.project.add_data(tmp_path / "a.csv", "Lab")
    real.project.run(real.project.add_analysis("welfare", source, cs.WelfareSettings(bootstrap=0)))
    real.controller.restructure()
    real.controller.folder = str(tmp_path)
    real.menus.package.trigger()
    real.until(lambda: real.shown(PackageDialog))
    dialog = real.shown(PackageDialog)
    assert not dialog.sources.isChecked()
    assert "a.csv" in dialog.about_sources.text()
    assert dialog.columns["Lab", "name"].checkState(0) == Qt.CheckState.Unchecked
    dialog.columns["Lab", "name"].setCheckState(0, Qt.CheckState.Checked)
    assert "name" in dialog._surveys[0].included(dialog.sharing)
    dialog.sources.click()

    dialog.none.click()
    assert dialog.sharing.leave_out == set(others)
    dialog.every.click()
    assert dialog.sources.isChecked()
    dialog.columns["Lab", "town"].setCheckState(0, Qt.CheckState.Unchecked)
    assert not dialog.sources.isChecked()
    dialog.replace_ids.click()
    ticked = [x for (_, x), item in dialog.columns.items() if item.checkState(0).value]
    assert ticked == ["age"]
    assert dialog.columns["Lab", "copy"].text(1) == "Left out: it holds ids"
    dialog.figures.click()
    dialog.formats["xlsx"].click()
    dialog.save.click()
    real.shown(QFileDialog).accept()
    real.settle()

    assert "Quote the package's" in real.window.receipt.message.text()
    with zipfile.ZipFile(tmp_path / "replication.zip") as archive:
        data = pd.read_csv(archive.open("replication/data/Lab.csv"))
        assert not any("sources" in name or name.endswith(".png") for name in archive.namelist())
        assert any(name.endswith("welfare.xlsx") for name in archive.namelist())
    assert list(data) == [*frame, "age"]
    assert data["subject"][0] == "S1"


def test_stars_are_switched_off_for_every_export(real):
    source = real.project.add_data(cs.simulate_lotteries(cs.SimulationSettings(8)).table("choices"))
    item = real.project.add_analysis("welfare", source, cs.WelfareSettings(bootstrap=0))
    real.project.run(item)
    real.controller.restructure()
    live = real.controller.live(item)
    relations = next(table for table in item.result.tables if table.name == "relations")
    for wanted in (False, True):
        want_stars(wanted)
        copy_table(real.controller, lambda: relations, "document")
        real.settle()
        assert ("p &lt; 0.05" in QApplication.clipboard().mimeData().html()) == wanted
        columns = [x for table in chapter_of(live).result.tables for x in table.columns.values()]
        assert any(column.p_value for column in columns) == wanted
