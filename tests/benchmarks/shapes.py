"""Data of many shapes for the benchmarks, each as a tidy frame."""

import numpy as np
import pandas as pd
from scipy.special import expit

import choicescope as cs
from choicescope.orum.domains import Risk
from choicescope.simulation import budgets
from choicescope.simulation.random_budgets import random_budgets


def with_traits(frame):
    place = pd.factorize(frame["subject"])[0]
    age = np.random.default_rng(0).integers(18, 70, place.max() + 1)
    return frame.assign(treatment=np.where(place % 2, "treated", "control"), age=age[place])


def danish(subjects, pairs=60, model="eut"):
    settings = cs.SimulationSettings(subjects=subjects, pairs=pairs, model=model)
    return with_traits(cs.simulate_lotteries(settings, cs.Job(5)).table("choices"))


def own_pairs(subjects):
    frame = danish(subjects)
    prizes = frame.filter(regex="^[LR]a").columns
    frame[prizes] *= np.random.default_rng(0).uniform(0.98, 1.02, (len(frame), 1))
    return frame


def random_pairs(subjects, pairs, outcomes):
    """A common battery of lotteries with no prize or chance in common."""
    random = np.random.default_rng(2)
    prizes = np.sort(random.uniform(5, 100, (pairs, 2, outcomes)).round(2))[..., ::-1]
    chances = (random.multinomial(100 - outcomes, [1 / outcomes] * outcomes, (pairs, 2)) + 1) / 100
    power = 1 - random.uniform(-0.3, 0.9, (subjects, 1, 1, 1))
    money = (chances * prizes**power).sum(axis=3) ** (1 / power[..., 0])
    right = random.random((subjects, pairs)) < expit((money[..., 1] - money[..., 0]) / 4)
    columns = {
        f"{letter}{part}{slot + 1}": np.tile(values[:, side, slot], subjects)
        for side, letter in enumerate("LR")
        for slot in range(outcomes)
        for part, values in (("a", prizes), ("p", chances))
    }
    who, choice = np.arange(subjects).repeat(pairs), np.where(right.ravel(), "R", "L")
    return with_traits(pd.DataFrame({"subject": who, **columns, "choice": choice}))


def risk_menus(subjects, menus=20, unequal=False):
    """Logistic types on the ORUM paper's menus, or on any other number of random ones."""
    random = np.random.default_rng(1)
    domain = budgets.paper_menus("risk")
    if menus != len(domain.prices):
        domain = Risk(np.sort(random.uniform(0.01, 0.1, (menus, 2))), np.full((menus, 2), 0.5))
    types = budgets.logistic_types(budgets.draw_ranks(random, subjects, menus, 0), 0.6, 0.3)
    positions = domain.positions(np.arange(menus), types, 0.4)
    frame = budgets.budget_choices(domain, positions, 0, False).to_frame()
    kept = np.tile(np.linspace(0.1, 1, menus), subjects) if unequal else 1
    return frame[random.random(len(frame)) < kept]


def price_lists(subjects):
    return cs.simulate_menus(cs.MenuSimulationSettings(subjects=subjects)).table("choices")


def own_budgets(subjects, count=25, goods=2):
    return random_budgets(np.random.default_rng(0), subjects, count, goods).to_frame()


def risky_budgets(subjects, count=25):
    """The same budgets for all, with even odds and a noisy CRRA demand."""
    random = np.random.default_rng(0)
    tops = np.tile(random.uniform(20, 100, (count, 2)).round(), (subjects, 1))
    gamma = random.uniform(0.3, 0.9, subjects).repeat(count)
    share = expit(
        (1 / gamma - 1) * np.log(tops[:, 1] / tops[:, 0]) + random.normal(0, 0.5, len(tops))
    )
    columns = {"max1": tops[:, 0], "max2": tops[:, 1], "prob1": 0.5}
    bought = {"x1": (1 - share) * tops[:, 0], "x2": share * tops[:, 1]}
    return pd.DataFrame({"subject": np.arange(subjects).repeat(count), **columns, **bought})
