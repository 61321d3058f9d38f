"""Small data sets, made as a user would make them."""

import numpy as np
import pandas as pd

from choicescope import (
    BudgetSimulationSettings,
    Job,
    MenuSimulationSettings,
    OrumSettings,
    analyse_orum,
    read_budgets,
    read_data,
)
from choicescope.analyses.simulate_budgets import draw_budgets
from choicescope.analyses.simulate_menus import draw_menus
from choicescope.orum.ordering import order_budgets


def at_ratios(ratios, slopes, risk):
    """Independent choices of x2 / x1, where good 2 costs `slopes` times as much."""
    ratios, slopes = np.broadcast_arrays(np.asarray(ratios, float), np.asarray(slopes, float))
    x1 = 1 / (1 + slopes * ratios)
    frame = pd.DataFrame({"price1": 1.0, "price2": slopes, "x1": x1, "x2": ratios * x1})
    frame.insert(0, "subject", range(len(frame)))
    return frame.assign(prob1=0.5) if risk else frame


def of_types(types, phi=4.0):
    with np.errstate(divide="ignore"):
        return at_ratios(np.exp(-np.log(phi) / np.asarray(types, float)), phi, risk=True)


def ordered(frame):
    return order_budgets(read_budgets(frame), "risk" if "prob1" in frame else "altruism").sample


def simulated(seed=1, **settings):
    return draw_budgets(BudgetSimulationSettings(**settings), Job(seed)).to_frame()


def from_counts(menus, thresholds=None):
    """Independent choices, from {"xy": (4, 6)}. Letters are ranked in the alphabet's order."""
    rows, subject = [], 0
    for menu, counts in menus.items():
        for picked in np.repeat(list(menu), counts):
            subject += 1
            rows += [(subject, menu, name, int(name == picked), ord(name)) for name in menu]
    frame = pd.DataFrame(rows, columns=["subject", "menu", "alternative", "chosen", "rank"])
    if thresholds:
        place = frame.groupby("subject").cumcount()
        cuts = [
            (np.nan, *thresholds[menu])[at] for menu, at in zip(frame["menu"], place, strict=True)
        ]
        frame["threshold"] = cuts
    return frame


def analysed(frame, **settings):
    data = read_data(frame) if isinstance(frame, pd.DataFrame) else frame
    return analyse_orum(data, OrumSettings(**{"draws": 0} | settings), Job(threads=1))


def estimates(result, method="ml"):
    table = result.table("estimates").query("method == @method")
    return dict(zip(table["parameter"], table["estimate"], strict=True))


def said(result):
    return "\n".join(finding.text for finding in result.findings)


def drawn(seed=1, **settings):
    return draw_menus(MenuSimulationSettings(**settings), Job(seed))
