"""The graph view: one quantile's revealed preferences, and the menus that conflict."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from choicescope.analyses.orum.conflicts import explain
from choicescope.analyses.orum.offers import offers_panel
from choicescope.analyses.orum.words import WORDS
from choicescope.arrays import Bools, Floats, Ints
from choicescope.orum.applications import APPLICATIONS
from choicescope.orum.domains import TIE, Altruism, BudgetDomain, Discrete, Domain, Interval, Risk
from choicescope.orum.steps import Study, axiom_of
from choicescope.results import Finding, Page, Result, Selection, Slider
from choicescope.results.figures import (
    INK,
    MUTED,
    Axis,
    Figure,
    Line,
    Mark,
    Panel,
    Points,
    Segments,
)

MOST_STOPS = 500  # on the slider
ALL_EDGES_UP_TO = 24  # menus
ONE_RING_UP_TO = 40
CYCLE_COLOUR = 3


def graph_arrays(study: Study) -> tuple[dict[str, NDArray[Any]], dict[str, Slider]]:
    """What the view needs, and its slider, which starts at the worst quantile."""
    if not (found := study.quantiles) or not (sample := study.common):
        return {}, {}
    # The extremes are only a subject or two, so a violation between the deciles comes first.
    central = (found.values >= 0.1) & (found.values <= 0.9)
    keys = [-np.abs(found.values - 0.5), np.round(found.severity, 9), central, found.failed]
    worst = np.lexsort(keys)[-1]
    spread = np.searchsorted(found.values, np.arange(1, MOST_STOPS + 1) / MOST_STOPS)
    stops = np.unique(np.r_[spread, worst])
    rows = sample.quantile_rows(found.above[stops], found.below[stops])
    values = found.values[stops]
    arrays = {
        "domain": np.array([sample.domain.name]),
        "names": np.array(sample.names),
        **{item.name: getattr(sample.domain, item.name) for item in fields(sample.domain)},
        "quantiles": values,
        "choices": study.axiom.choices(sample, rows),
        "cycles": found.cycles[stops],
        "severity": found.severity[stops],
    }
    flagged = tuple(values[found.failed[stops]].tolist())
    start = float(found.values[worst])
    slider = Slider("Quantile", tuple(values.tolist()), start, flagged, f"Fails {study.axiom.name}")
    return arrays, {"quantile": slider}


def graph_detail(_: object, result: Result, selection: Selection) -> Page:
    return graph_page(result.arrays, result.settings.utility, selection["quantile"])


def graph_page(arrays: Mapping[str, NDArray[Any]], utility: str, quantile: float) -> Page:
    at = min(int(np.searchsorted(arrays["quantiles"], quantile - 1e-12)), len(arrays["cycles"]) - 1)
    domain, names = _domain(arrays), arrays["names"].tolist()
    axiom, choices, cycle = (
        axiom_of(domain.name, utility),
        arrays["choices"][at],
        arrays["cycles"][at],
    )
    cycle = cycle[cycle >= 0].astype(np.intp)
    cycle = np.roll(cycle, -cycle.argmin()) if len(cycle) else cycle
    graph = _Graph(names, axiom.weights(domain, choices), cycle, isinstance(domain, BudgetDomain))
    where = f"quantile {arrays['quantiles'][at]:.4g}"
    if len(cycle):
        why = explain(domain, names, choices, cycle, float(arrays["severity"][at]), axiom)
        text = f"{axiom.name} fails at {where}. {why}"
    else:
        text = f"{axiom.name} holds at {where}: no menus' choices conflict."
    figure = Figure(
        "graph",
        f"Revealed preference at {where}",
        (graph.panel(), offers_panel(domain, names, choices, cycle)),
        f"Steps 3 and 4. {graph.caption(domain)}",
    )
    return Page(findings=(Finding(text),), figures=(figure,))


def _domain(arrays: Mapping[str, NDArray[Any]]) -> Domain:
    """A stored result that does not name its domain has the first whose fields are all there."""
    kinds: tuple[type[Domain], ...] = (Risk, Altruism, Interval, Discrete)
    if "domain" in arrays:
        kinds = (APPLICATIONS[str(arrays["domain"][0])].domain,)
    kind = next(kind for kind in kinds if all(item.name in arrays for item in fields(kind)))
    return kind(*(arrays[item.name] for item in fields(kind)))


@dataclass(frozen=True, eq=False)
class _Graph:
    names: list[str]
    weights: Floats
    cycle: Ints
    weighted: bool

    @property
    def short_names(self) -> bool:
        return max(map(len, self.names)) <= 3

    def caption(self, domain: Domain) -> str:
        text = WORDS[domain.name].arrows
        text += " The rule is exact, with no allowance for sampling error or rounding."
        if len(self.names) > ALL_EDGES_UP_TO:
            text += " Each menu shows only its arrows with the menu nearest to conflicting with it."
        if not self.short_names:
            text += " Menus are numbered as in the table of ordered menus."
        return text

    def panel(self) -> Panel:
        count = len(self.names)
        menus = np.arange(count)
        # Menus run clockwise in the order of their prices, on two rings if one is too crowded.
        crowded = count > ONE_RING_UP_TO
        inner = (menus % 2) * crowded
        outward = 1j * np.exp(-2j * np.pi * menus / (count + count % 2 * crowded))
        places = outward * (1 - 0.14 * inner)
        if crowded:
            # Between neighbours on a full ring there is no room for an arrow.
            size = max(len(self.cycle), 1)
            outward[self.cycle] = 1j * np.exp(-2j * np.pi * np.arange(len(self.cycle)) / size)
            places[self.cycle], inner[self.cycle] = outward[self.cycle] * 0.4 * (size > 1), 0
        in_cycle = np.zeros((count, count), dtype=bool)
        in_cycle[self.cycle, np.roll(self.cycle, -1)] = True
        shown, negative = self._shown() & ~in_cycle, self.weights < -TIE
        faint = 0.9 if shown.sum() < 60 else 0.35 if len(self.cycle) else 0.5
        marks: list[Mark] = [
            *self._edges(
                places,
                shown & ~negative,
                label="Weight ≥ 0" if self.weighted else "Revealed better",
                colour=MUTED,
                opacity=0.6 * faint,
            ),
            *self._edges(places, shown & negative, label="Weight < 0", colour=0, opacity=faint),
            *self._edges(places, in_cycle, label="Cycle", colour=CYCLE_COLOUR, width=3),
        ]
        loops = np.flatnonzero(np.diag(negative | in_cycle))
        if len(loops):
            turn = np.r_[np.exp(2j * np.pi * np.linspace(0, 1, 25)), np.nan]
            centres = places + outward * np.where(inner, -0.09, 0.09)
            rings = (centres[loops, None] + 0.05 * turn).ravel()
            marks.append(Line(rings.real, rings.imag, colour=CYCLE_COLOUR, label="Own loop"))
        texts = self.names if self.short_names else [str(menu + 1) for menu in menus]
        for chosen in (False, True):
            own = np.flatnonzero(in_cycle.any(axis=1) == chosen)
            nodes = Points(
                places[own].real,
                places[own].imag,
                texts=tuple(texts[menu] for menu in own),
                tips=tuple(f"Menu {self.names[menu]}" for menu in own),
                size=20 if crowded else 24,
                hollow=not chosen,
                colour=CYCLE_COLOUR if chosen else INK,
            )
            marks += [nodes] if len(own) else []
        hidden = Axis(limits=(-1.17, 1.17), hidden=True)
        return Panel("Menus", hidden, hidden, tuple(marks), square=True)

    def _shown(self) -> Bools:
        count = len(self.names)
        edges: Bools = np.isfinite(self.weights) & ~np.eye(count, dtype=bool)
        if count <= ALL_EDGES_UP_TO:
            return edges
        there_and_back = self.weights + self.weights.T
        one_way = 1e6 + np.abs(np.minimum(self.weights, self.weights.T))
        nearness = np.where(edges | edges.T, np.minimum(there_and_back, one_way), np.inf)
        nearest = np.arange(count) == nearness.argmin(axis=1)[:, None]
        shown: Bools = edges & (nearest | nearest.T)
        return shown

    def _edges(self, places: NDArray[Any], chosen: Bools, **style: Any) -> list[Mark]:
        tails, heads = np.nonzero(chosen & ~np.eye(len(chosen), dtype=bool))
        if not len(tails):
            return []
        # Each arrow keeps to its right, so that one each way do not hide each other.
        along = places[heads] - places[tails]
        aside = -0.018j * along / np.abs(along)
        start, end = places[tails] + aside, places[heads] + aside
        edges = zip(
            tails.tolist(), heads.tolist(), self.weights[tails, heads].tolist(), strict=True
        )
        tips = tuple(
            f"{self.names[j]} → {self.names[k]}{f': weight {w + 0:.3g}' * self.weighted}"
            for j, k, w in edges
        )
        return [
            Segments(start.real, start.imag, end.real, end.imag, arrows=True, tips=tips, **style)
        ]
