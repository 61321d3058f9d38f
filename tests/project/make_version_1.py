"""Make the file that every later release must open: python tests/project/make_version_1.py

Never run this once format 1 has been released. Its data are simulated.
"""

import json
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import choicescope as cs
from choicescope.project.layout import format_version

FILE = Path(__file__).with_name("version-1.choicescope")
EXPECTED = FILE.with_suffix(".json")


def describe(project):
    """What a user would find in a project, in terms that outlast any change of classes."""

    def table(frame):
        return [
            len(frame),
            *frame.iloc[[0, -1] if len(frame) else []].to_csv(index=False).splitlines(),
        ]

    def result(found):
        return {
            "findings": [finding.text for finding in found.findings],
            "tables": {each.name: table(each.frame) for each in found.tables},
            "marks": {f.name: sum(len(p.marks) for p in f.panels) for f in found.figures},
        }

    described = {
        item.name: {
            "rows": table(item.data.to_frame()),
            "rows before exclusions": len(item.whole.subject),
            "sources": {source.name: len(source.content) for source in item.sources},
            "recipe": item.recipe,
            "exclusions": item.exclusions,
        }
        for item in project.data_sets
    }
    for item in project.analyses:
        described[item.full_name] = {
            "settings": asdict(item.inputs.settings),
            "seed": item.inputs.seed,
            "note": item.note,
            "out_of_date": item.out_of_date,
            "result": item.outcome and result(item.outcome.result),
        }
    return json.loads(json.dumps(described))


def main():
    assert format_version() == 1
    project = cs.Project()
    simulation = project.add_analysis("simulate", None, cs.SimulationSettings(subjects=3, pairs=20))
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "Ærø.csv")
        project.run(simulation).table("choices").to_csv(source, index=False)
        lotteries = project.add_data(source)
    welfare = project.add_analysis("welfare", lotteries, cs.WelfareSettings(bootstrap=20), seed=7)
    project.run(welfare)
    project.change_note(welfare, "γ is CRRA.")
    project.change_settings(project.duplicate(welfare), replace(welfare.inputs.settings, wealth=9))
    project.add_analysis("welfare", lotteries, name="Never run")
    drawn = cs.simulate_budgets(cs.BudgetSimulationSettings(subjects=6))
    budgets = project.add_data(drawn.table("choices"), "Budgets")
    project.run(project.add_analysis("orum", budgets, cs.OrumSettings(draws=19)))
    fewer = project.duplicate(lotteries)
    project.change_data(fewer, fewer.whole.only(fewer.whole.subject > 0), whole=fewer.whole)
    for item in project.analyses_of(fewer)[1:]:
        project.remove(item)
    project.save(FILE, overwrite=True)
    text = json.dumps(describe(project), ensure_ascii=False, indent=1)
    EXPECTED.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
