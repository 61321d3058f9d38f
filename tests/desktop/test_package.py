import zipfile

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

import choicescope as cs
from choicescope_desktop.exporting.package import PackageDialog


def test_the_package_holds_the_columns_that_the_dialog_shows(real, tmp_path):
    made = cs.simulate_lotteries(cs.SimulationSettings(subjects=6, pairs=20)).table("choices")
    frame = made.filter(regex=r"^(subject|[LR][ap]\d|choice)$")
    frame.assign(copy=frame["subject"], age=30, town="<b>").to_csv(tmp_path / "a.csv", index=False)
    source = real.project.add_data(tmp_path / "a.csv", "Lab")
    real.project.run(real.project.add_analysis("welfare", source, cs.WelfareSettings(bootstrap=0)))
    real.controller.restructure()
    real.controller.folder = str(tmp_path)
    real.menus.package.trigger()
    real.until(lambda: real.shown(PackageDialog))
    dialog = real.shown(PackageDialog)
    assert dialog.sources.isChecked()
    assert "a.csv" in dialog.about_sources.text()

    dialog.none.click()
    assert dialog.sharing.leave_out == {"copy", "age", "town"}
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
