"""What docs/architecture.md promises: a weighting function needs only weighting.py."""

import json
import subprocess
import sys

SCRIPT = """
import json
import numpy as np
from choicescope.preferences import weighting
from choicescope.preferences.parameters import Parameter

class Quadratic(weighting.Weighting):
    formula = "w(p) = p + cp(1−p)"
    parameters = (Parameter("bow", "Bow c", -1, 1, (-1, 1), neutral=0),)

    def values(self, chances, bow):
        return chances + bow * chances * (1 - chances), (chances * (1 - chances))[None]

weighting.WEIGHTINGS["quadratic"] = ("quadratic", Quadratic())

import choicescope as cs
from choicescope.estimation import logit
from choicescope.preferences import battery
from choicescope.simulation.lotteries import danish_design

settings = cs.WelfareSettings(bootstrap=20).named("rdu quadratic")
model, design = settings.choice_model(), danish_design(3000)
point = model.point(design.battery, gamma=0.3, mu=4, bow=-0.4)
choices = design.choices(model, point, np.random.default_rng(0).random((1, 3000)))
result = cs.analyse_welfare(choices, settings)
print(json.dumps({
    **result.table("subjects").loc[0, ["bow", "bow_se"]],
    "methods": result.methods.text,
    "compiled": [len(battery.add_terms.signatures), len(logit._score.signatures)],
}))
"""


def test_one_file_adds_a_weighting_function():
    child = subprocess.run([sys.executable, "-"], input=SCRIPT.encode(), capture_output=True)
    assert child.returncode == 0, child.stderr.decode()
    found = json.loads(child.stdout)
    assert abs(found["bow"] + 0.4) < 3 * found["bow_se"] < 0.3
    assert "quadratic probability weighting, w(p) = p + cp(1−p)" in found["methods"]
    assert found["compiled"] == [1, 1]
