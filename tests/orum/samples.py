"""Small budget data sets, made as a user would make them."""

import numpy as np
import pandas as pd

from choicescope import BudgetSimulationSettings, Job, read_budgets
from choicescope.analyses.simulate_budgets import draw_budgets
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
