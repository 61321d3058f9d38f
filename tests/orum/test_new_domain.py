"""A domain is one file. Its folder is read at import, so this takes a process of its own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

SCRIPT = """
import json, pkgutil, sys

# As if the file were in the package, which a test may not write to.
listing = pkgutil.iter_modules
def with_toy(path):
    if "applications" in str(path[0]):
        path.append(sys.argv[1])
    return listing(path)
pkgutil.iter_modules = with_toy

import choicescope as cs
from choicescope.analyses.declaration import first_selection
from choicescope.analyses.orum import ANALYSIS

choices = cs.read_data(sys.argv[1] + "/choices.csv")
result = cs.analyse_orum(choices, cs.OrumSettings(domain="patience", draws=39))
graph = ANALYSIS.views[0].detail(choices, result, first_selection(result)).figures[0]
print(json.dumps({
    "options": cs.OrumSettings.declared()[0].options,
    "text": " ".join([*(item.text for item in result.findings), result.methods.text]),
    "ml": result.table("estimates").query("method == 'ml'")["estimate"].tolist(),
    "tests": dict(result.table("tests")[["test", "p_value"]].to_numpy().tolist()),
    "axis": graph.panels[1].x.label,
}))
"""


def test_one_file_adds_a_domain(tmp_path):
    shutil.copy(Path(__file__).with_name("toy_domain.py"), tmp_path / "patience.py")
    prices = np.tile([[1, 0.5], [0.8, 0.8], [0.6, 1.2]], (300, 1))
    types = np.random.default_rng(1).logistic(0.8, 0.1, len(prices)).clip(0)
    bundles = np.column_stack([1 / (1 + types), types / (1 + types)]) / prices
    frame = pd.DataFrame(np.hstack([prices, bundles]), columns=["price1", "price2", "x1", "x2"])
    frame.to_csv(tmp_path / "choices.csv", index_label="subject")

    done = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["options"]["patience"] == "Patience" and found["axis"] == "Sooner"
    assert found["ml"] == pytest.approx([0.8, 0.1], abs=0.015)
    assert {"quantile_warp", "anderson_darling", "cramer_von_mises"} <= found["tests"].keys()
    assert "reject none of the three" in found["text"]
    assert "log utility" in found["text"] and "here a discount factor" in found["text"]
    assert not any(word in found["text"] for word in ("CES", "CRRA", "α", "π"))
