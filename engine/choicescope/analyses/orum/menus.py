"""Steps 1, 2, 5 and 7 for budgets: the ordered menus, their corners, and every choice's type."""

import numpy as np
import pandas as pd

from choicescope.analyses.orum.words import WORDS
from choicescope.arrays import Bools, Floats
from choicescope.orum.domains import TIE, BudgetDomain, Risk
from choicescope.orum.ordering import Ordered
from choicescope.results import Column, Table


def menu_table(ordered: Ordered[BudgetDomain]) -> Table:
    sample, domain = ordered.sample, ordered.sample.domain
    frame = pd.DataFrame(
        {
            "order": np.arange(len(sample.names)) + 1,
            "menu": sample.names,
            "price1": domain.prices[:, 0],
            "price2": domain.prices[:, 1],
        }
    )
    notes = ["Prices are for an income of 1."]
    if isinstance(domain, Risk):
        frame = frame.assign(
            prob1=domain.probabilities[:, 0], phi=domain.slope, swapped=ordered.swapped
        )
        notes.append(
            "State 1 pays more in expectation. In a swapped menu, it is the data's state 2."
        )
    else:
        frame["pi"] = domain.slope
    frame["choices"] = sample.sizes
    if sample.tokens.any():
        frame["tokens"] = pd.Series(sample.tokens, dtype="Int64").mask(sample.tokens == 0)
    columns = {name: Column(name.capitalize()) for name in frame.columns} | {
        "price1": Column("Price 1"),
        "price2": Column("Price 2"),
        "prob1": Column("Probability of state 1"),
        "phi": Column(WORDS[domain.name].slope),
        "pi": Column(WORDS[domain.name].slope),
    }
    return Table("menus", "Ordered menus", frame, columns, tuple(notes))


def corner_table(ordered: Ordered[BudgetDomain]) -> Table:
    sample, domain = ordered.sample, ordered.sample.domain
    words, ratios = WORDS[domain.name], domain.ratios(sample.menu, sample.position)

    def count(rows: Bools) -> "pd.Series[int]":
        return pd.Series(np.bincount(sample.menu[rows], minlength=len(sample.sizes)), dtype="Int64")

    largest: Floats = ratios[sample.starts + sample.sizes - 1]
    frame = pd.DataFrame(
        {
            "menu": sample.names,
            "choices": sample.sizes,
            "corner_share": count(ratios == 0).to_numpy(float) / sample.sizes,
            "largest_ratio": np.where(np.isinf(largest), np.nan, largest),
        }
    )
    notes = [
        "Corner Extremeness asks for some choices at the corner, and none at the other end.",
        "The largest ratio is empty where someone put everything into good 2.",
    ]
    if isinstance(domain, Risk):
        equal = np.abs(ratios - 1) <= TIE
        frame["equal"] = count(equal)
        frame["dominated"] = count((ratios > 1) & ~equal & (sample.position < 1))
        # With φ = 1 neither state pays more, so only equal payouts mean anything.
        frame["all_in_2"] = count(sample.position == 1)
        frame.loc[
            ~domain.informative, ["corner_share", "largest_ratio", "dominated", "all_in_2"]
        ] = np.nan
        notes.append(
            "No risk-averse type takes more in state 2, which is the dearer. All in "
            "state 2 is counted apart, since a risk lover may choose it."
        )
    else:
        frame["largest_v"] = -np.expm1(-largest)
        frame["all_in_2"] = count(sample.position == 1)
    columns = {
        "menu": Column("Menu"),
        "choices": Column("Choices"),
        "corner_share": Column(words.corner, "share"),
        "largest_ratio": Column("Largest x2 / x1"),
        "largest_v": Column("Largest v"),
        "equal": Column("Equal payouts"),
        "dominated": Column("More in state 2"),
        "all_in_2": Column("All in state 2" if isinstance(domain, Risk) else words.upper),
    }
    return Table("corners", "Corners by menu", frame, columns, tuple(notes))


def type_table(ordered: Ordered[BudgetDomain], subjects: tuple[str, ...], alpha: float) -> Table:
    sample, domain = ordered.sample, ordered.sample.domain
    words = WORDS[domain.name]
    types = domain.types(sample.menu, sample.position, alpha)
    frame = pd.DataFrame(
        {
            "menu": np.array(sample.names, dtype=object)[sample.menu],
            "subject": np.array(subjects, dtype=object)[sample.subject],
            "x1": sample.chosen[:, 0],
            "x2": sample.chosen[:, 1],
            "type": np.where(np.isfinite(types) & domain.informative[sample.menu], types, np.nan),
        }
    )
    columns = {
        "menu": Column("Menu"),
        "subject": Column("Subject"),
        "x1": Column(words.goods[0]),
        "x2": Column(words.goods[1]),
        "type": Column(words.type),
    }
    note = "Type 0 stands for 0 or less. The type is empty where a choice reveals none."
    notes = (note, f"Types are at α = {alpha:.4g}.") if domain.curved else (note,)
    return Table("types", "Ordered choices and their induced types", frame, columns, notes)
