"""Commas for decimals, a dotless i, and a default encoding that is not UTF-8."""

import ast
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from PySide6.QtCore import QLocale

import choicescope_desktop
from choicescope import open_project
from choicescope.analyses.catalogue import CATALOGUE
from desktop import toy

SCRIPT = r"""
import locale, sys
from pathlib import Path
try:
    locale.setlocale(locale.LC_ALL, "")
except locale.Error:
    sys.exit(77)
from PySide6.QtWidgets import QApplication
import choicescope as cs
from choicescope.analyses.catalogue import CATALOGUE
from choicescope_desktop.window import Window
from desktop import toy
from desktop.walk.user import pump

def settle():
    while window.controller.tasks.busy:
        pump(5)

CATALOGUE["toy"] = toy.ENTRY
toy.may_finish.set()
application, window = QApplication([]), Window()
window.controller.failed.connect(lambda text: print(ascii(text)))
window.files.open([Path("RECIPE.JSON"), Path("RAW.CSV")])
settle()
window.controller.add_analysis(toy.ENTRY, window.item)
settle()
window.controller.edit(window.live, "scale", "1.5")
window.controller.run(window.live)
settle()
window.controller.project.save("study")
cs.save_table(cs.open_project("study").analyses[0].result, "costs.csv", "costs")
window.controller.close()
"""
RECIPE = """{"choicescope_recipe": 1, "kind": "lotteries", "currency": "₺", "columns": {
"subject": "id", "La1": "ödül", "Lp1": 1, "Ra1": 30, "Rp1": 1, "choice": "choice"}}"""


@pytest.mark.parametrize("name", ["C", "de_DE.UTF-8", "tr_TR.UTF-8", "tr_TR.ISO-8859-9"])
def test_files_are_read_and_written_alike_in_any_locale(name, tmp_path, monkeypatch):
    (tmp_path / "RAW.CSV").write_text("ID;Ödül;CHOICE\nIşık;2,5;I\nİpek;3,25;l\n", "utf-8")
    (tmp_path / "RECIPE.JSON").write_text(RECIPE, "utf-8")
    given = {"LC_ALL": name, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    given["PYTHONPATH"] = str(Path(__file__).parents[1])
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, env=os.environ | given, capture_output=True
    )
    if done.returncode == 77:
        pytest.skip(f"needs the locale {name}")
    assert (done.returncode, done.stdout) == (0, b""), done.stderr
    assert b"Traceback" not in done.stderr
    costs = pd.read_csv(tmp_path / "costs.csv").set_index("subject")["cost"]
    assert set(costs.index) == {"Işık", "İpek"} and costs.tolist() == [0.5, 2]
    monkeypatch.setitem(CATALOGUE, "toy", toy.ENTRY)
    data = open_project(tmp_path / "study").data_sets[0].data
    assert data.prizes[:, 0, 0].tolist() == [2.5, 3.25] and data.right.tolist() == [0.5, 0]
    assert data.currency == "₺"


@pytest.mark.parametrize("name", ["de_DE", "tr_TR"])
def test_qts_locale_changes_no_setting(app, name, request):
    request.addfinalizer(partial(QLocale.setDefault, QLocale()))
    QLocale.setDefault(QLocale(name))
    app.type("scale", "1.500")
    assert app.item.inputs.settings.scale == 1.5
    app.type("scale", "1,5")
    assert "with a point" in app.form.fields["scale"].error.text()


def test_no_qt_keyword_starts_with_i():
    """PySide finds its setter by C's toupper, and in Turkish the capital of i is not I."""
    found = [
        f"{path.name}:{call.lineno}"
        for path in Path(choicescope_desktop.__file__).parent.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(call, ast.Call) and getattr(call.func, "id", "").startswith("Q")
        if any((keyword.arg or "").startswith("i") for keyword in call.keywords)
    ]
    assert not found
