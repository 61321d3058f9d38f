"""An analysis made by hand, with every kind of setting, mark and control, and awkward text."""

import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis, Example, View
from choicescope.analyses.entrance import analysis
from choicescope.errors import DataError
from choicescope.importing.tidy import read_data
from choicescope.results import Column, Finding, Page, Picker, Result, Slider, Table
from choicescope.results.figures import (
    INK,
    MUTED,
    Axis,
    Band,
    Bars,
    Figure,
    Line,
    Panel,
    Points,
    Rule,
    Segments,
    Surface,
)
from choicescope.settings import Settings, setting

SUBJECTS = ("2", "10", "<b>x</b>", "=SUM(A1)", "007", "7")
QUANTILES = tuple(step / 100 for step in range(1, 101))

# While it is clear, a run waits between its partial result and its final one.
may_finish = threading.Event()


@dataclass(frozen=True)
class ToySettings(Settings):
    scale: float = setting(1.0, "Scale", "Multiplies every cost.", within=(0, 1e7))
    ending: str = setting(
        "well", "Ending", options={"well": "Well", "refusal": "A refusal", "crash": "A crash"}
    )
    levels: tuple[float, ...] = setting((0.9, 0.95), "Levels", when=("ending", ("well",)))
    loud: bool = setting(False, "Loud", "Says more.", rare=True)
    nodes: int = setting(20, "Nodes", within=(3, 100), rare=True)


def choices(subjects=SUBJECTS):
    frame = pd.DataFrame({"subject": np.repeat(subjects, 2), "La1": 10, "Lp1": 1, "Ra1": 30})
    frame = frame.assign(Rp1=0.5, Ra2=0, Rp2=0.5, choice=["L", "R"] * len(subjects), age=30)
    frame.loc[0, "choice"] = None
    return frame


def result_of(data, settings, seed, final):
    names = data.subjects
    rank = np.arange(1.0, len(names) + 1)
    cost = settings.scale * rank**2 / 3
    ranked = [Points(rank, cost, selects="subject", names=names, label="<i>Cost</i>")]
    if final:
        ranked.insert(0, Segments(rank, cost * 0.7, rank, cost * 1.4, label="Interval", colour=5))
    heights, edges = np.histogram(cost, 4)
    grid = np.linspace(0, 1, 40)
    hill = -((grid - 0.3) ** 2) - (grid[:, None] - 0.6) ** 2
    curves = (
        Band(grid, grid - 0.1, np.where(abs(grid - 0.5) < 0.05, np.nan, grid + 0.1), label="Band"),
        Line(grid, grid, label="Line"),
        Line(grid[::6], grid[::6] ** 2, steps=True, dashed=True, colour=1, label="Steps"),
        Rule("x", 0.8, colour=INK, label="Rule"),
    )
    surface = Surface(grid, grid, np.where(hill < -0.6, np.nan, hill), label="Height")
    panels = (
        Panel("<b>Ranked</b>", Axis("Rank"), Axis("Cost <DKK>"), tuple(ranked)),
        Panel("Spread", Axis("Cost"), Axis("Subjects"), (Bars(edges, heights),)),
        Panel("Curves", Axis("x", (0, 1), ((0, "none"), (1, "all"))), Axis("y"), curves),
        Panel("Surface", Axis("x"), Axis("y"), (surface,)),
    )
    frame = pd.DataFrame({"subject": names, "cost": np.where(rank == 3, np.nan, cost)})
    return Result(
        title="Toy",
        settings=settings,
        seed=seed,
        findings=(Finding(f"Scale {settings.scale:g}."), Finding("<b>Beware</b>", doubt=True)),
        figures=(Figure("all", "Every mark", panels, "A caption.", ("A doubt.",)),),
        tables=(
            Table("costs", "Costs", frame, {"cost": Column("Cost", "DKK")}, selects="subject"),
        ),
        controls={
            "subject": Picker("Subject", names),
            "quantile": Slider("Quantile", QUANTILES, 0.5, QUANTILES[20:35], "Fails"),
        },
    )


@analysis("toy", ToySettings)
def run(data, settings, job):
    job.publish(lambda: result_of(data, settings, job.seed, final=False))
    job.map(lambda _: None, [0], "Resampling")
    while not may_finish.wait(0.01):
        job.check()
    if settings.ending == "refusal":
        raise DataError("Too few choices.")
    if settings.ending == "crash":
        raise ZeroDivisionError("oops")
    return result_of(data, settings, job.seed, final=True)


def subject_page(data, result, selection):
    return Page(findings=(Finding(f"Subject {selection['subject']}."),))


def graph_page(data, result, selection):
    count = result.settings.nodes
    turn = np.arange(count) * 2 * np.pi / count
    x, y = np.sin(turn), np.cos(turn)
    random = np.random.default_rng(round(100 * selection["quantile"]))
    tail, head = np.nonzero((random.random((count, count)) < 0.5) & ~np.eye(count, dtype=bool))
    cycle = np.array([0, count // 3, count // 2, 0])

    def edges(tail, head, **style):
        tips = tuple(f"{a + 1} to {b + 1}" for a, b in zip(tail, head, strict=True))
        return Segments(x[tail], y[tail], x[head], y[head], arrows=True, tips=tips, **style)

    names = tuple(str(place + 1) for place in range(count))
    graph = (
        edges(tail, head, colour=MUTED, opacity=min(1, 6 / count), label="Edges"),
        edges(cycle[:-1], cycle[1:], colour=3, width=2.5, label="Cycle"),
        Points(x, y, texts=names, tips=names, size=min(24, 1150 / count)),
    )
    ends = random.uniform(20, 100, (2, 3))
    budgets = (Segments(ends[0] * 0, ends[0], ends[1], ends[1] * 0, width=2),)
    panels = (
        Panel("Menus", Axis(hidden=True), Axis(hidden=True), graph, square=True),
        Panel("Budgets", Axis("x1", (0, 100)), Axis("x2", (0, 100)), budgets, square=True),
    )
    return Page(
        findings=(Finding(f"Quantile {selection['quantile']}."),),
        figures=(Figure("graph", "The graph", panels),),
    )


ANALYSIS = Analysis(
    ToySettings,
    run,
    views=(
        View("Graph", ("quantile",), graph_page),
        View("Subject", ("subject",), subject_page),
        View("Never offered", ("menu",), subject_page),
    ),
    examples={"toy": Example(lambda: read_data(choices(), "Toy data"), ToySettings(scale=3))},
)


class ToyEntry(Entry):
    def load(self):
        return ANALYSIS


ENTRY = ToyEntry("toy", "Toy", "Shows every mark.", "lotteries", {"toy": "A toy example"})
