"""How often the default verdict rejects a true model whose choices are coarse, with no word of it.

python tests/benchmarks/orum_coarse_choices.py REPLICATIONS [size|power] [WORD IN A TITLE]

For power, types lie in two camps, so the parametric model is false.
"""

import sys

import numpy as np
import pandas as pd

from choicescope import Job, OrumSettings, analyse_orum
from choicescope.orum.domains import Altruism, Risk

CHOICES = (12, 24, 48, 200)
MAXIMA = np.array([[60, 23.0], [47, 31], [83, 19], [38, 14]])


def nearest(values, step):
    return np.round(values / np.where(step > 0, step, 1)) * step + values * (step == 0)


def line(steps, ends=((0, 100),), tokens=None, strays=0, decimals=12):
    """Each subject rounds to one of `steps`, or each menu has its own `tokens`."""

    def design(random, noise):
        menu = np.arange(len(noise)) % len(ends)
        low, high = np.array(ends, dtype=float)[menu].T
        peak = 55 + 15 * noise
        choice = nearest(peak, random.choice(steps, len(noise)))
        if tokens:
            choice = low + nearest(peak - low, (high - low) / np.array(tokens)[menu])
        choice[:strays] = peak[:strays].round()
        choice = choice.clip(low, high).round(decimals)
        return pd.DataFrame({"low": low, "high": high, "choice": choice})

    return design


def budgets(risk, tokens=(0,), heaps=(0,), strays=0, decimals=12, step=0, maxima=MAXIMA):
    """Menus take turns at `tokens`, and subjects round to one of the shares in `heaps`.
    With a `step`, x2 is a multiple of it, and x1 is worked out."""

    def design(random, noise):
        menu = np.arange(len(noise)) % len(maxima)
        domain = Risk(1 / maxima, np.full(maxima.shape, 0.5)) if risk else Altruism(1 / maxima)
        wanted = domain.positions(menu, 0.9 + 0.3 * noise if risk else 0.7 + 0.3 * noise, 0.3)
        counts = np.array(tokens)[menu % len(tokens)]
        share = nearest(wanted, (counts > 0) / np.maximum(counts, 1))
        share = nearest(share, random.choice(heaps, len(noise)))
        share = nearest(share, step / maxima[menu, 1]).clip(0, 1)
        share[:strays] = wanted[:strays]
        columns = np.c_[maxima[menu], domain.bundles(menu, share).round(decimals)]
        frame = pd.DataFrame(columns, columns=["max1", "max2", "x1", "x2"])
        return frame.assign(prob1=0.5) if risk else frame

    return design


RANGES = ((0, 100), (20, 80), (30, 100))
DESIGNS = {
    "Line, exact": line([0]),
    "Line, whole numbers": line([1]),
    **{f"Line, steps of {step}": line([step]) for step in (50, 25, 20, 10)},
    "Line, thirds as 33 and 67": line([100 / 3], decimals=0),
    "Line, three ranges of 4 steps": line([0], RANGES, (4, 4, 4)),
    "Line, three ranges of 2, 3 and 5 steps": line([0], RANGES, (2, 3, 5)),
    "Line, steps of 20 with ends off them": line([20], ((3, 97), (12, 75))),
    "Line, steps of 50 with 2 strays": line([50], strays=2),
    "Line, steps of 20 with 1 stray": line([20], strays=1),
    "Line, half heap on 20s": line([1, 20]),
    "Line, half heap on 25s, half exact": line([0, 25]),
    "Line, heaps on 5s and 10s": line([1, 5, 10]),
    "Line, heaps on 5s, 10s and 25s": line([1, 5, 10, 25]),
    "Line, a tenth heap on 20s": line([1] * 9 + [20]),
    "Line, heaps on 5s, 10s, 25s and 50": line([1, 5, 10, 25, 50]),
}
for name, risk in (("Risk", True), ("Altruism", False)):
    DESIGNS |= {
        f"{name}, exact": budgets(risk),
        **{f"{name}, {count} tokens": budgets(risk, [count]) for count in (2, 4, 5, 10)},
        f"{name}, 5 tokens in cents": budgets(risk, [5], decimals=2),
        f"{name}, 4, 5, 7 and 10 tokens": budgets(risk, [4, 5, 7, 10]),
        f"{name}, 5 tokens with 2 strays": budgets(risk, [5], strays=2),
        f"{name}, cents": budgets(risk, decimals=2),
        f"{name}, whole payouts": budgets(risk, decimals=0, maxima=MAXIMA * 3),
        f"{name}, whole x2": budgets(risk, step=1),
        f"{name}, x2 in 5s": budgets(risk, step=5),
        f"{name}, 100 tokens, half heap on 10s": budgets(risk, [100], [0, 0.1]),
    }


def rejects(design, choices, seed, true, settings):
    random = np.random.default_rng(seed)
    noise = random.logistic(size=choices)
    if not true:
        noise = random.choice([-1.6, 1.6], choices) + noise / 4
    frame = design(random, noise).assign(subject=range(choices))
    headline = analyse_orum(frame, settings, Job(seed, 1)).findings[0].text
    return any(x in headline for x in ("data reject the", "data reject all", "it is rejected"))


if __name__ == "__main__":
    seeds, true = range(int(sys.argv[1])), sys.argv[2:3] != ["power"]
    print(f"| Choices | {' | '.join(map(str, CHOICES))} |\n{'| --- ' * (len(CHOICES) + 1)}|")
    for title, design in DESIGNS.items():
        if "".join(sys.argv[3:]) in title:
            settings = OrumSettings(draws=39, heaps="heap" in title)
            rates = (
                np.mean([rejects(design, n, seed, true, settings) for seed in seeds])
                for n in CHOICES
            )
            print(f"| {title} | {' | '.join(f'{rate:.2f}' for rate in rates)} |", flush=True)
