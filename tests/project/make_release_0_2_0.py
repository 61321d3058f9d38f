"""Make the file that holds what release 0.2.0 added to projects. Its data are simulated.

Only that release may run this, from tests/: python -m project.make_release_0_2_0
"""

import json
from pathlib import Path

import numpy as np

import choicescope as cs
from project.make_version_1 import describe as describe_first

FILE = Path(__file__).with_name("release-0.2.0.choicescope")
EXPECTED = FILE.with_suffix(".json")


def describe(project):
    described = describe_first(project)
    for item in project.analyses:
        result = item.outcome.result
        described[item.full_name] |= {
            "sample": list(result.sample),
            "methods": [result.methods.text, *map(str, result.methods.references)],
            "errors and p-values": [
                [table.name, name, column.error, column.p_value]
                for table in result.tables
                for name, column in table.columns.items()
                if column.error or column.p_value
            ],
        }
    return described


def main():
    assert cs.__version__ == "0.2.0"
    project = cs.Project()
    frame = cs.simulate_lotteries(cs.SimulationSettings(subjects=16, pairs=20)).table("choices")
    frame["female"] = frame["subject"].astype(int) % 2
    frame["half"] = np.where(np.arange(len(frame)) % 2, "timed", "free")  # varies within a subject
    lotteries = project.add_data(frame, "Lotteries")
    assert list(lotteries.data.varying) == ["half"]
    drawn = cs.simulate_menus(cs.MenuSimulationSettings(design="line", subjects=12))
    frame = drawn.table("choices")
    line = project.add_data(frame.assign(female=frame["subject"].astype(int) % 2), "Line")
    for command, data, settings in (
        (
            "pooled",
            lotteries,
            cs.PooledSettings(
                covariates="gamma: female, half",
                models="eut, rdu",
                weighting="prelec1",
                tests="gamma[female] = 0",
                baseline=False,
            ),
        ),
        ("hierarchical", lotteries, cs.HierarchicalSettings(alphas=(0.95,), folds=2)),
        ("orum", line, cs.OrumSettings(draws=19, covariates="female")),
        (
            "plan",
            None,
            cs.PlanSettings(
                pairs="La1,Lp1,Ra1,Rp1,Ra2,Rp2\n"
                + "".join(f"{sure},1,100,0.5,10,0.5\n" for sure in range(15, 75, 4)),
                choices=(15,),
                subjects=(10, 20),
                gamma_effect=0.2,
                pool=100,
                hierarchical=20,
                replications=20,
            ),
        ),
        ("plan-orum", None, cs.OrumPlanSettings(design="line", subjects=(20,), replications=2)),
    ):
        project.run(project.add_analysis(command, data, settings))
    project.save(FILE, overwrite=True)
    text = json.dumps(describe(project), ensure_ascii=False, indent=1)
    EXPECTED.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
