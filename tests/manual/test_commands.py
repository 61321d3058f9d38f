"""Every shell and Python block of the manual is run, page by page."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import choicescope as cs
from choicescope import cli
from choicescope.analyses import entrance
from choicescope.analyses.catalogue import CATALOGUE
from choicescope.selftest.cases import fewer_subjects
from choicescope.settings import Settings
from manual.blocks import PAGES, PATHS, blocks

CODE = ("sh", "python")
NOT_CODE = ("csv", "json", "text", "latex", "bibtex", "stata", "toml", "")
DRAWS = ("bootstrap", "draws", "replications")
FEW_DRAWS = 20
SUBJECTS = 40


def example(command, name):
    return CATALOGUE[command].load().examples[name].data()


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """The files that docs/writing.md promises."""
    folder, random = tmp_path_factory.mktemp("samples"), np.random.default_rng(1)
    frame = cs.simulate_lotteries(cs.SimulationSettings(subjects=SUBJECTS)).table("choices")
    subject = frame["subject"].factorize()[0]
    frame = frame.assign(
        female=subject % 2,
        age=random.integers(18, 70, SUBJECTS)[subject],
        region=np.array(["capital", "north", "south"])[subject % 3],
        treatment=np.array(["control", "treated"])[subject // 2 % 2],
    )
    frame.to_csv(folder / "choices.csv", index=False)
    frame.to_stata(folder / "choices.dta", write_index=False)
    frame.head(120).to_excel(folder / "choices.xlsx", sheet_name="Choices", index=False)
    design = cs.BudgetSimulationSettings(subjects=SUBJECTS, tokens=100, panel=True)
    cs.simulate_budgets(design).table("choices").to_csv(folder / "budgets.csv", index=False)
    for name in ("line", "menus"):
        data = fewer_subjects(example("orum", name))
        data.to_frame().to_csv(folder / f"{name}.csv", index=False)
    project = cs.Project()
    data = project.add_data(folder / "choices.csv")
    project.run(project.add_analysis("welfare", data, cs.WelfareSettings(bootstrap=FEW_DRAWS)))
    project.save(folder / "study.choicescope")
    return folder, frame


@pytest.fixture
def quick(monkeypatch):
    """Settings are checked as written, and only then cut."""
    check, take = Settings.__post_init__, entrance._data

    def cut(settings):
        check(settings)
        for item in settings.declared():
            if item.name in DRAWS:
                few = max(FEW_DRAWS, int(item.within[0]))
                object.__setattr__(settings, item.name, min(getattr(settings, item.name), few))

    def few(choices, command):
        data = take(choices, command)
        return fewer_subjects(data) if len(data.subjects) > SUBJECTS else data

    monkeypatch.setattr(Settings, "__post_init__", cut)
    monkeypatch.setattr(entrance, "_data", few)


def run_shell(text, capsys):
    for line in text.replace("\\\n", " ").splitlines():
        if not (words := shlex.split(line, comments=True)):
            continue
        assert words[0] == "choicescope", f"Mark this block as not run, with the reason: {line}"
        as_written = {"--help", "--figure-formats"} & set(words)
        if words[1] in (*CATALOGUE, "example", "run") and not as_written:
            words.append("--tables-only")
        try:
            status = cli.main(words[1:])
        except SystemExit as stop:
            status = stop.code
        assert status == 0, f"{line}\n{capsys.readouterr().err}"


def runnable(page):
    return [block for block in blocks(page) if block.language in CODE and not block.excuse]


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if runnable(page)])
def test_a_pages_commands_run(name, samples, quick, tmp_path, monkeypatch, capsys):
    folder, frame = samples
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "work"))
    project = cs.open_project("study.choicescope")
    known = {"cs": cs, "choicescope": cs, "frame": frame.copy(), "project": project}
    known |= {"choices": project.data_sets[0].data, "result": project.analyses[0].result}
    if re.search(r'(--save |save\(")study\b', PATHS[name].read_text("utf-8")):
        Path("study.choicescope").unlink()
    if name == "README.md" or "tutorial" in name:  # their readers have nothing yet
        monkeypatch.chdir(tmp_path)
        known = {}
    for block in blocks(PAGES[name]):
        if block.file:
            Path(block.file).write_text(block.text, "utf-8")
        elif block.excuse:
            continue
        elif block.language == "sh":
            run_shell(block.text, capsys)
        elif block.language == "python":
            exec(compile("\n" * block.line + block.text, name, "exec"), known)


@pytest.mark.parametrize("name", PAGES)
def test_no_code_escapes_by_its_language(name):
    for block in blocks(PAGES[name]):
        assert block.excuse or block.language in (*CODE, *NOT_CODE)
        assert block.language or not block.text.startswith("choicescope ")


def test_the_tidy_layouts_are_read_as_shown(tmp_path):
    shown = [block for block in blocks(PAGES["docs/data.md"]) if block.language == "csv"]
    assert len(shown) == 4
    for block in shown:
        (tmp_path / "shown.csv").write_text(block.text, "utf-8")
        assert cs.read_data(tmp_path / "shown.csv").subjects


@pytest.mark.parametrize(
    ("page", "command", "name", "changes"),
    [("welfare", "welfare", "welfare", {"bootstrap": 0}), ("orum", "orum", "risk", {})],
)
def test_a_tutorial_quotes_what_its_example_finds(page, command, name, changes):
    analysis = CATALOGUE[command].load()
    chosen = analysis.examples[name]
    found = repr(analysis.start(chosen.data(), replace(chosen.settings, **changes), cs.Job()))
    tokens = PAGES[f"docs/tutorial-{page}.md"].tokens
    quotes = [tokens[at + 2].content for at, x in enumerate(tokens) if x.type == "blockquote_open"]
    assert quotes
    assert [quote for quote in quotes if quote not in found] == []


def test_the_tutorials_further_steps_end_as_they_say():
    lotteries = example("welfare", "welfare")
    rdu = cs.analyse_welfare(lotteries, cs.WelfareSettings(model="rdu", bootstrap=0))
    assert "Median cost: 28.6" in repr(rdu)
    weights = rdu.table("subjects")[["prelec_a", "prelec_b"]].median()
    assert weights.tolist() == pytest.approx([1, 1], abs=0.05)
    gaussian = cs.analyse_orum(example("orum", "risk"), cs.OrumSettings(distribution="gaussian"))
    assert "reject the parametric model, but not" in repr(gaussian)
    design = cs.BudgetSimulationSettings(tokens=100, trembles=0.05, panel=True)
    realistic = cs.analyse_orum(cs.simulate_budgets(design).table("choices"))
    assert "reject the semi-nonparametric" in repr(realistic)
    trembles = realistic.table("estimates").query("parameter == 'tremble'").estimate
    assert trembles.tolist() == pytest.approx([0.05], abs=0.005)


def test_the_worked_example_of_the_costs():
    rows = [{"La1": 10, "Lp1": 1, "Ra1": x, "Rp1": 0.5, "Ra2": 0, "Rp2": 0.5} for x in (30, 24, 12)]
    frame = pd.DataFrame(rows).assign(subject=1, choice=["R", "L", "L"])
    result = cs.analyse_welfare(frame, cs.WelfareSettings(fix="gamma=0, mu=4", bootstrap=0))
    cost, ddor = result.table("welfare").iloc[0], result.table("subjects").ddor[0]
    said = (
        f"DDoR is {ddor:.2f}. At α = {cost.alpha}, ε is {cost.epsilon:.0f}, "
        f"AWC is {cost.awc:.2f} and RWC is {cost.rwc:.2f}."
    )
    assert said in PATHS["docs/welfare.md"].read_text("utf-8")
