"""Why the choices of a cycle conflict, in words."""

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.orum.axioms import Axiom, Sareu, Warp
from choicescope.orum.domains import Discrete, Domain, Risk
from choicescope.orum.menu_axioms import SinglePeak
from choicescope.orum.properties import cycle_links
from choicescope.orum.sareu import edge_options
from choicescope.wording import listed, number

MOST_LINKS = 5
TRACE = 1e-6  # of the largest payout: any less would read as an error of arithmetic


def explain(
    domain: Domain,
    names: list[str],
    choices: Floats,
    cycle: Ints,
    severity: float,
    axiom: Axiom,
) -> str:
    own = [names[menu] for menu in cycle]
    if isinstance(axiom, Sareu) and isinstance(domain, Risk):
        return _risk(domain.costs[cycle], own, choices[cycle], severity, axiom.utility)
    if isinstance(domain, Discrete):
        links = cycle_links(own, domain.labels[cycle, choices[cycle, 0].astype(int)].tolist())
        return f"M{links[1:]}. No one ranking makes all these choices."
    if isinstance(axiom, SinglePeak):
        low, high = cycle[np.argsort(choices[cycle])]
        less, more = _told_apart(choices[low], choices[high])
        return (
            f"Menu {names[low]} picks {less} though it could go higher, and menu "
            f"{names[high]} picks "
            f"{more} though it could go lower. No peak is both at most {less} and at least {more}."
        )
    if not isinstance(axiom, Warp):
        return f"The choices in menus {listed(own)} conflict."
    first, second = (f"({number(kept)}, {number(given)})" for kept, given in choices[cycle])
    return (
        f"In menu {own[0]}, {first} is chosen although {second} is affordable. In menu {own[1]} "
        "it is the other way round. No one preference ranks each above the other."
    )


def _risk(costs: Floats, names: list[str], payouts: Floats, severity: float, utility: str) -> str:
    options = edge_options(payouts, costs, utility)
    links, total = [], 0.0
    for j in range(len(names)):
        k = (j + 1) % len(names)
        state, other = divmod(int(options[..., j, k].argmin()), 2)
        total += options[state, other, j, k]
        more, less = _told_apart(payouts[j, state], payouts[k, other])
        if 0 < payouts[j, state] < TRACE * payouts.max():
            more, less = "almost nothing", "even less" if payouts[k, other] else "nothing"
        elif 0 < payouts[k, other] < TRACE * payouts.max():
            less = "almost nothing"
        links.append(
            f"menu {names[j]} pays {more} in state {state + 1}, against {less} in "
            f"{'its' if j == k else f'menu {names[k]},'} state {other + 1}"
        )
    if len(links) > MOST_LINKS:
        links[MOST_LINKS - 1 :] = [f"and so on for {len(links) - MOST_LINKS + 1} more links"]
    chain = "; ".join(links)
    times, _ = _told_apart(float(np.exp(-total)), 1)
    rule = {
        "concave": "A concave utility takes more only where it is no dearer.",
        "strict": "A strictly concave utility takes more only where it is cheaper.",
        "smooth": "A concave utility with no kink takes as much only where it is no dearer.",
    }[utility]
    cost = "the first costs" if len(names) == 1 else "the first payouts together cost"
    return (
        f"M{chain[1:]}. Yet for each unit of probability, {cost} {times} times as much"
        f"{'' if len(names) == 1 else ' (the product of their price ratios)'}. {rule} "
        f"Severity e = {number(severity)}."
    )


def _told_apart(first: float, second: float) -> tuple[str, str]:
    """With as many digits as it takes to show that they differ."""
    for digits in range(3, 10):
        if number(first, digits) != number(second, digits):
            return number(first, digits), number(second, digits)
    return number(first), number(second)
