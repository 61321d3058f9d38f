"""The population's distribution, and how far it moves each subject's estimates."""

import numpy as np
import pandas as pd

from choicescope.analyses.hierarchical.settings import HierarchicalSettings
from choicescope.analyses.hierarchical.tables import noise_meaning
from choicescope.arrays import Floats
from choicescope.estimation.population import Trait, normal_of, traits_of
from choicescope.estimation.shapes import Shape
from choicescope.estimation.subjects import STATUS_LABELS
from choicescope.results.figures import INK, MUTED, Axis, Bars, Figure, Line, Mark, Panel, Points
from choicescope.welfare.posterior import Hierarchy
from choicescope.wording import counted, number


def shrinkage(
    subjects: pd.DataFrame, costs: pd.DataFrame, settings: HierarchicalSettings
) -> Figure:
    """From the costs at one alpha."""
    alpha, first = costs["alpha"].iloc[0], traits_of(settings.choice_model())[0]
    panels = [
        _against(costs, "awc", f"AWC at α = {alpha:g}", settings.welfare().in_money("AWC")),
        _against(costs, "rwc", f"RWC at α = {alpha:g}", "RWC"),
        _against(subjects, first.name, first.label, first.symbol),
        _against(subjects, "ddor", "DDoR", "DDoR"),
    ]
    caption = (
        "A point is a subject, coloured by the status of their fit alone. On the dashed line the "
        "two estimates agree. The less a subject's choices say, the more the population draws "
        "them toward its middle."
    )
    if lacking := int(
        (subjects[first.name].notna() & subjects[f"{first.name}_alone"].isna()).sum()
    ):
        caption += (
            f" The panel of {first.symbol} lacks {counted(lacking, 'perfect subject')}, with no "
            "single estimate alone."
        )
    return Figure("shrinkage", "Hierarchical against per-subject estimates", tuple(panels), caption)


def _against(frame: pd.DataFrame, name: str, title: str, label: str) -> Panel:
    x, y, ids = (frame[column].to_numpy() for column in (f"{name}_alone", name, "subject"))
    ends = np.array([np.nanmin(y), np.nanmax(y)])
    marks: list[Mark] = [Line(ends, ends, dashed=True, width=1, colour=MUTED)]
    for colour, (status, words) in enumerate(STATUS_LABELS.items()):
        if (who := (frame["status_alone"] == status).to_numpy() & np.isfinite(x + y)).any():
            tips = tuple(
                f"Subject {subject}: {number(alone)} alone, {number(own)} hierarchical"
                for subject, alone, own in zip(ids[who], x[who], y[who], strict=True)
            )
            names, legend = tuple(ids[who]), words * (name == "awc")
            marks.append(
                Points(x[who], y[who], "subject", names, tips, size=5, label=legend, colour=colour)
            )
    return Panel(
        title, Axis(f"Fitted alone: {label}"), Axis(f"Hierarchical: {label}"), tuple(marks)
    )


def population(found: Hierarchy, settings: HierarchicalSettings) -> Figure:
    panels, shape = [], found.population.shape
    for place, trait in enumerate(found.population.traits):
        pooled = found.posteriors["traits"].quantiles[:-1, place].ravel()
        pooled = pooled[~np.isnan(pooled)]
        most = np.quantile(pooled, [0.005, 0.995])  # the rest would crush the picture
        label = f"Fitted {shape.label}" * (not place)
        curve = bell(shape, found.population.description, place, most, label)
        heights, edges = np.histogram(pooled, 36, (curve.x[0], curve.x[-1]), density=True)
        bars = Bars(edges, heights, label="Subjects" * (not place), colour=5)
        panels.append(Panel(trait.label, trait_axis(trait, edges), Axis("Density"), (bars, curve)))
    caption = (
        "The curve is the fitted population. The bars pool the subjects' posteriors: where they "
        "leave the curve, the choices speak against its shape. "
        f"{noise_meaning(settings)}"
    )
    return Figure("population", "The population's parameters", tuple(panels), caption.strip())


def bell(shape: Shape, description: Floats, place: int, reaching: Floats, label: str) -> Line:
    """The population's density of one trait, over a range that includes those values."""
    means, factor = normal_of(description)
    mean, sd = means[place], float(np.linalg.norm(factor[place]))
    x = np.linspace(min(mean - 3.3 * sd, reaching.min()), max(mean + 3.3 * sd, reaching.max()), 200)
    return Line(x, shape.density((x - mean) / sd) / sd, label=label, colour=INK, width=1.5)


def trait_axis(trait: Trait, x: Floats) -> Axis:
    """Evenly spaced in the trait, and labelled in the parameter."""
    if trait.scale == "linear":
        return Axis(trait.symbol)
    rough = trait.value(np.linspace(x[0], x[-1], 11)[1::2])
    for digits in (1, 2, 3):  # the fewest that leave the ticks evenly spread
        values = np.array([float(f"{x:.{digits}g}") for x in rough])
        if np.abs(trait.of(values) - trait.of(rough)).max() < (x[-1] - x[0]) / 15:
            break
    values = np.unique(values)
    ticks = zip(trait.of(values), values, strict=True)
    scale = "log" if trait.scale == "log" else trait.formula
    shown = tuple((float(at), f"{value:g}") for at, value in ticks if x[0] <= at <= x[-1])
    if len(shown) < 3:
        return Axis(trait.formula)
    return Axis(f"{trait.symbol} ({scale} scale)", ticks=shown)
