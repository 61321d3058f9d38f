"""The tables of the welfare analysis."""

import numpy as np
import pandas as pd

from choicescope.analyses.cell_words import STATUS, with_symbols
from choicescope.analyses.subject_rows import with_covariates
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.arrays import Floats
from choicescope.results import Column, Table
from choicescope.welfare.costs import Costs

STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max")
MEANINGS = (
    "ε is the loss a choice that must be allowed for a share α of choices to count as rational. "
    "AWC averages it over the pairs, capped at each pair's stake; RWC is its share of the stake."
)


def cost_frame(
    subjects: pd.DataFrame, alphas: tuple[float, ...], costs: Costs, intervals: Floats | None
) -> pd.DataFrame:
    """A row a subject and alpha. Subjects with no estimate have empty cells."""
    if intervals is None:
        intervals = np.full((2, 3, *costs.awc.shape), np.nan)
    columns = {"epsilon": costs.epsilon}
    for name, estimate, (low, high, error) in zip(
        ("awc", "rwc"), (costs.awc, costs.rwc), intervals, strict=True
    ):
        columns |= {name: estimate, f"{name}_low": low, f"{name}_high": high, f"{name}_se": error}
    fitted = subjects["loglik"].notna().to_numpy()
    return pd.DataFrame(
        {
            "subject": np.repeat(subjects["subject"].to_numpy(), len(alphas)),
            "alpha": np.tile(alphas, len(subjects)),
            **{
                name: np.where(fitted, values, np.nan).T.ravel() for name, values in columns.items()
            },
            "status": np.repeat(subjects["status"].to_numpy(), len(alphas)),
        }
    )


def cost_table(frame: pd.DataFrame, settings: WelfareSettings, notes: tuple[str, ...]) -> Table:
    unit = settings.currency
    columns = {
        "subject": Column("Subject"),
        "alpha": Column("α", digits=_alpha_digits(frame)),
        "epsilon": Column("ε", unit),
        "status": STATUS,
    }
    for name, measure_unit in (("awc", unit), ("rwc", "")):
        columns[name] = Column(name.upper(), measure_unit, error=f"{name}_se")
        columns |= {f"{name}_{end}": Column(f"{name.upper()} {end}") for end in ("low", "high")}
        columns[f"{name}_se"] = Column(f"SE of {name.upper()}", digits=2)
    return Table("welfare", "Each subject's costs", frame, columns, (MEANINGS, *notes), "subject")


def summary_table(costs: pd.DataFrame, settings: WelfareSettings) -> Table:
    """The paper's Table 2, for all subjects and for the `ok` ones."""
    rows = []
    for sample, members in (("all", costs), ("ok", costs[costs["status"] == "ok"])):
        alphas = members["alpha"].to_numpy()
        for measure in ("awc", "rwc"):
            for alpha in costs["alpha"].unique():
                values = members[measure].to_numpy()[alphas == alpha]
                values = values[~np.isnan(values)]
                rows.append((sample, measure.upper(), alpha, len(values), *_statistics(values)))
    frame = pd.DataFrame(rows, columns=["sample", "measure", "alpha", "subjects", *STATISTICS])
    columns = {name: Column(name.capitalize()) for name in frame.columns}
    columns |= {"alpha": Column("α", digits=_alpha_digits(costs)), "sd": Column("SD")}
    note = (
        f"AWC is in {settings.currency or 'currency units'} a choice, and RWC a share of the "
        "stake. The sample ok leaves out subjects with any other status."
    )
    return Table("summary", "Summary of AWC and RWC", frame, columns, (note,))


def _statistics(values: Floats) -> list[float]:
    if not len(values):
        return [np.nan] * len(STATISTICS)
    sd = values.std(ddof=1) if len(values) > 1 else np.nan
    return [values.mean(), sd, *np.quantile(values, [0, 0.25, 0.5, 0.75, 1])]


def _alpha_digits(costs: pd.DataFrame) -> int:
    return max(len(f"{alpha:g}".lstrip("0.")) for alpha in costs["alpha"].unique())


def subject_table(frame: pd.DataFrame, settings: WelfareSettings) -> Table:
    columns = {name: Column(name.capitalize(), digits=6) for name in frame.columns}
    labels = {item.name: item.symbol for item in settings.choice_model().parameters}
    first = list(labels)[settings.choice_model().leading]
    for name, symbol in (labels | {"mu": "μ"}).items():
        columns[name] = Column(symbol, error=f"{name}_se")
        columns[f"{name}_se"] = Column(f"SE of {symbol}", digits=2)
    columns |= {
        "status": STATUS,
        "note": Column(
            "Note", words=with_symbols(frame["note"], settings.choice_model().parameters)
        ),
        "mu_rescaled": Column("μ, rescaled"),
        "loglik": Column("Log-likelihood", digits=4),
        "ddor": Column("DDoR"),
        "coin_p_value": Column("p against a coin", digits=2),
        f"{first}_low": Column(f"{labels[first]} from"),
        f"{first}_high": Column(f"{labels[first]} to"),
    }
    notes = (
        f"{'; '.join(item.label for item in settings.choice_model().parameters)}; noise μ, which "
        "is also given rescaled, for money in the largest prize. DDoR is "
        "the share of choices expected to go to the better lottery. Standard errors come from the "
        "observed information, with any parameter at a bound held fixed.",
        f"A perfect subject has no single {labels[first]}: any in the range shown can predict "
        "every choice.",
    )
    return Table("subjects", "Each subject's estimates", frame, columns, notes, "subject")


def subject_frame(estimates: pd.DataFrame, ddor: Floats, covariates: pd.DataFrame) -> pd.DataFrame:
    frame = estimates.copy()
    frame.insert(
        list(frame).index("loglik") + 1, "ddor", np.where(frame["loglik"].isna(), np.nan, ddor)
    )
    frame["note"] = frame.pop("note")
    return with_covariates(frame, covariates)
