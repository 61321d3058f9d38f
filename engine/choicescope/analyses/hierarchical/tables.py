"""The tables of hierarchical estimation."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from choicescope.analyses.cell_words import STATUS
from choicescope.analyses.hierarchical.settings import HierarchicalSettings
from choicescope.analyses.subject_rows import with_covariates
from choicescope.analyses.welfare import tables as welfare
from choicescope.arrays import Floats
from choicescope.estimation.hierarchical import Population, derivatives
from choicescope.estimation.population import NOISE, normal_of, traits_of
from choicescope.results import Column, Table
from choicescope.welfare.costs import Costs
from choicescope.welfare.posterior import Hierarchy, long_tailed

NORMAL_975 = 1.959964
STATUS_ALONE = replace(STATUS, label="Status alone")
ALONE = "Alone means the maximum-likelihood fit to that subject's choices only."
SHRUNK = (
    "Everyone is drawn toward one middle, so these estimates understate differences between "
    "groups: for treatments or covariates, use pooled estimation or the fits alone."
)
NOISE_MEANINGS = {
    "fechner": "is μ in money, as a share of the subject's average prize m: μ = ν m u′(m)",
    "ce": "is μ as a share of the subject's average prize",
}


def unit_notes(settings: HierarchicalSettings) -> list[str]:
    """What the population's parameters are measured in, where that needs saying."""
    scaled = any(item.per_money and item.free for item in settings.choice_model().parameters)
    notes = [noise_meaning(settings), "A is for money in each subject's largest prize." * scaled]
    return list(filter(None, notes))


def noise_meaning(settings: HierarchicalSettings) -> str:
    if settings.choice_model().fixed_mu is not None:
        return ""
    return f"Noise ν {NOISE_MEANINGS.get(settings.noise, 'is μ itself')}."


def population_table(population: Population, settings: HierarchicalSettings) -> Table:
    traits, size = population.traits, len(population.traits)
    pairs = list(combinations(range(size), 2))

    def unbounded(descriptions: Floats) -> Floats:
        """Means, logs of the spreads, and Fisher's z of the correlations."""
        rows = normal_of(descriptions)[1] / np.exp(descriptions[..., size : 2 * size, None])
        correlations = (rows @ rows.mT)[..., *np.triu_indices(size, 1)]
        return np.concatenate([descriptions[..., : 2 * size], np.arctanh(correlations)], axis=-1)

    centres, slopes, _ = derivatives(unbounded, population.description)
    errors = np.sqrt(np.diag(slopes.T @ population.covariance @ slopes))
    rows = []

    def add(names: tuple[str, ...], place: int, shown: Callable[[Floats], Floats]) -> None:
        steps = np.array([0, -NORMAL_975, NORMAL_975, -1e-4, 1e-4])
        estimate, low, high, below, above = shown(centres[place] + steps * errors[place])
        rows.append((*names, estimate, (above - below) / 2e-4 or np.nan, low, high))

    for place, trait in enumerate(traits):
        if trait.scale != "linear" or not trait.low < centres[place] < trait.high:
            add((f"Median of {trait.symbol}", trait.name, "median"), place, trait.value)
        add((f"Mean of {trait.formula}", trait.name, "mean"), place, np.asarray)
        add((f"SD of {trait.formula}", trait.name, "sd"), size + place, np.exp)
    for place, (one, other) in enumerate(pairs):
        label = f"Correlation of {traits[one].formula} and {traits[other].formula}"
        name = f"{traits[one].name}:{traits[other].name}"
        add((label, name, "correlation"), 2 * size + place, np.tanh)
    names = ["term", "parameter", "statistic", "estimate", "se", "low", "high"]
    columns = {name: Column(name.capitalize()) for name in names}
    columns |= {"estimate": Column("Estimate", error="se"), "se": Column("SE", digits=2)}
    symbols = {item.name: item.symbol for item in traits}
    symbols |= {f"{a}:{b}": f"{symbols[a]} and {symbols[b]}" for a, b in combinations(symbols, 2)}
    columns["parameter"] = Column("Parameter", words=symbols)
    columns["statistic"] = Column("Statistic", words={"sd": "SD"})
    notes = [
        " ".join([f"{'; '.join(item.label for item in traits)}.", *unit_notes(settings)]),
        "Standard errors come from the curvature of the marginal likelihood, with its weak priors. "
        "Low and high bound a 95% interval.",
        f"The population is {population.shape.label}, and the marginal log-likelihood is about "
        f"−{abs(population.loglik):,.0f}.",
    ]
    frame = pd.DataFrame(rows, columns=names)
    return Table("population", "The population", frame, columns, tuple(notes))


def cost_frame(
    found: Hierarchy, estimates: pd.DataFrame, alone: Costs, settings: HierarchicalSettings
) -> pd.DataFrame:
    """As the welfare analysis has it, with its estimates alongside."""
    own = found.posteriors
    means = Costs(*(own[name].mean for name in ("ddor", "epsilon", "awc", "rwc")))
    intervals = np.array([[own[name].low, own[name].high, own[name].sd] for name in ("awc", "rwc")])
    frame = welfare.cost_frame(estimates, settings.alphas, means, intervals).drop(columns="status")
    beside = welfare.cost_frame(estimates, settings.alphas, alone, None)
    return frame.join(beside[["awc", "rwc", "status"]].add_suffix("_alone"))


def cost_table(frame: pd.DataFrame, settings: HierarchicalSettings, note: str) -> Table:
    meaning = f"Estimates are posterior means, and SE is the posterior's SD. {ALONE}"
    table = welfare.cost_table(frame, settings.welfare(), (meaning, note, SHRUNK))
    columns = {name: column for name, column in table.columns.items() if name in frame} | {
        "awc_alone": Column("AWC alone", settings.currency),
        "rwc_alone": Column("RWC alone"),
        "status_alone": STATUS_ALONE,
    }
    return replace(table, columns=columns)


def summary_table(found: Hierarchy, costs: pd.DataFrame, settings: HierarchicalSettings) -> Table:
    rows = []
    for measure in ("awc", "rwc"):
        for place, alpha in enumerate(settings.alphas):
            own = costs[costs["alpha"] == alpha]
            samples = {
                "hierarchical": own[measure],
                "population": pd.Series(found.posteriors[measure].quantiles[:-1, place].ravel()),
                "alone": own[f"{measure}_alone"],
            }
            for fit, values in samples.items():
                _, mean, sd, low, *quartiles, high = values.describe()
                if fit == "population":
                    posterior = found.posteriors[measure]
                    mean, low, high = own[measure].mean(), np.nan, np.nan
                    sd = np.sqrt(own[measure].var() + np.nanmean(posterior.sd[place] ** 2))
                count = own[measure].count()
                rows.append((fit, measure.upper(), alpha, count, mean, sd, low, *quartiles, high))
    frame = pd.DataFrame(rows, columns=["fit", "measure", "alpha", "subjects", *welfare.STATISTICS])
    columns = {name: Column(name.capitalize()) for name in frame.columns}
    columns |= {"alpha": cost_table(costs, settings, "").column("alpha"), "sd": Column("SD")}
    note = (
        f"AWC is in {settings.currency or 'currency units'} a choice, and RWC a share of the "
        "stake. Hierarchical rows describe the posterior means, which vary less than people do. "
        "Fits to each subject alone vary more. Population rows pool the subjects' posteriors, and "
        "so estimate how true costs vary."
    )
    return Table("summary", "Summary of AWC and RWC", frame, columns, (note,))


def _symbols(settings: HierarchicalSettings) -> dict[str, str]:
    symbols = {item.name: item.symbol for item in traits_of(settings.choice_model())}
    return symbols | ({"mu": "μ"} if NOISE.name in symbols else {}) | {"ddor": "DDoR"}


def subject_frame(
    found: Hierarchy,
    estimates: pd.DataFrame,
    ddor_alone: Floats,
    noise_alone: Floats,
    covariates: pd.DataFrame,
    settings: HierarchicalSettings,
) -> pd.DataFrame:
    """`noise_alone` is on the trait's scale."""
    fitted, medians = estimates["loglik"].notna(), long_tailed(settings.choice_model())
    alone = estimates.assign(ddor=np.where(fitted, ddor_alone, np.nan), noise=np.exp(noise_alone))
    frame = estimates[["subject"]].copy()
    for name in _symbols(settings):
        own = found.posteriors[name]
        frame[name] = own.median if name in medians else own.mean
        frame[f"{name}_low"], frame[f"{name}_high"] = own.low, own.high
        frame[f"{name}_alone"] = alone[name]
    frame["status_alone"] = estimates["status"]
    frame = frame.join(estimates[["choices", "indifferent", "missing"]])
    frame["note"] = estimates["note"].where(~fitted, "")
    return with_covariates(frame, covariates)


def subject_table(frame: pd.DataFrame, settings: HierarchicalSettings) -> Table:
    columns = {name: Column(name.capitalize(), digits=6) for name in frame.columns}
    columns["status_alone"], symbols = STATUS_ALONE, _symbols(settings)
    for name, symbol in symbols.items():
        columns[name] = Column(symbol)
        columns |= {f"{name}_{end}": Column(f"{symbol} {end}") for end in ("low", "high", "alone")}
    medians = [symbols[name] for name in long_tailed(settings.choice_model()) if name in symbols]
    exception = f" (for {', '.join(medians)}: medians)" if medians else ""
    notes = (
        f"Estimates are posterior means{exception}, and low and high bound the middle 95% of the "
        f"posterior. {ALONE} A perfect subject has no single estimate alone.",
        "DDoR is the share of choices expected to go to the better lottery. "
        + noise_meaning(settings),
        SHRUNK,
    )
    return Table("subjects", "Each subject's estimates", frame, columns, notes, "subject")
