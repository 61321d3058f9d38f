"""The grid of tokens that choices were made on, where the data do not name it.

A grid is accepted if exact choices would hardly lie so near it by chance. Among those accepted,
the best describes the choices most briefly: naming one of T steps costs log T.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.orum.rounding import FEWEST_CHOICES, NEAR, recorded_unit, thinned
from choicescope.orum.sample import COARSE_UNITS, Sample
from choicescope.wording import counted

FINEST_GRID = 1000  # the most tokens that are recognised without being named
MOST_OWN_GRIDS = 200
TELLING = 0.3  # of a token. With a third to spare, a grid of 60 would pass for one of 40
CHANCE = 2e-7  # that choices on no grid lie as near to a given one
STRAYS = 0.05  # the share of interior choices that may be off the grid, besides two
CORNER = NEAR / FINEST_GRID  # nearer to an end than this, a choice is on every grid


def menu_grids(menu: Ints, position: Floats, error: Floats, others: Sequence[Ints] = ()) -> Ints:
    """The tokens of each menu, or 0: one number for all, each menu's own, or one of `others`.

    Rounding the record may have moved each position by up to its `error`.
    """
    menus, inside = int(menu.max()) + 1, _inside(position)
    if len(position) < FEWEST_CHOICES and len(np.unique((menu + position)[inside])) == inside.sum():
        return np.zeros(menus, dtype=np.int64)
    shared = np.full(menus, token_grid(position, error))
    if menus > MOST_OWN_GRIDS:
        own, spans = shared, np.ones(menus)
    else:
        rows = np.split(np.argsort(menu), np.cumsum(np.bincount(menu))[:-1])
        own = _own_grids(rows, position, error, shared)
        # Choices that crowd together miss most steps of any grid, so only their span counts.
        spans = np.array([np.ptp(np.quantile(position[at], [0.1, 0.9])) for at in rows])

    def cost(tokens: Ints, free: Ints, rows: Bools = inside) -> float:
        """`free` holds the numbers that had to be chosen, which cost less if menus share them."""
        strays = _apart(position * tokens[menu]) > NEAR + tokens[menu] * error
        kinds, times = np.unique(free, return_counts=True)
        naming = 2 * np.log(np.maximum(kinds, 1)).sum() - times @ np.log(times / len(free))
        steps = np.log1p(spans * np.where(tokens > 0, tokens, 1 / CORNER))[menu[rows & ~strays]]
        return float(naming + steps.sum() + strays.sum() * np.log(FINEST_GRID * len(position)))

    found = [*((x, x.max(keepdims=True)) for x in others), (shared, shared)]
    best, free = min(found, key=lambda candidate: round(cost(*candidate), 6))
    # Types may crowd on one step of a common grid, and that step is on coarser grids too.
    telling = inside & ~_crowd(menu, position, inside) if best.any() else inside
    briefer = (cost(own, own, rows) < cost(best, free, rows) - 1e-6 for rows in (inside, telling))
    return own if all(briefer) else best


def common_step(values: Floats, longest: float) -> float:
    """The largest of which all are multiples, or 0 if it is very fine for the longest menu."""
    if not (unit := recorded_unit(values)) or np.abs(values).max() / unit > 1e15:
        return 0.0
    step = unit * float(np.gcd.reduce(np.rint(values / unit).astype(np.int64)))
    return step if longest <= FINEST_GRID * step * (1 + 1e-9) else 0.0


def grid_note(sample: Sample[Any], error: Floats) -> tuple[str, ...]:
    """What `menu_grids` found."""
    if not len(steps := np.unique(sample.tokens[sample.tokens > 0])):
        return ()
    tokens = sample.tokens[sample.menu]
    strays = int((_apart(sample.position * tokens) > NEAR + tokens * error).sum())
    which = f"All but {counted(strays, 'choice')}" if strays else "All choices"
    if not sample.tokens.all():
        which += f" in {counted(int((sample.tokens > 0).sum()), 'menu')}"
    grid = f"grids of {steps[0]} to {steps[-1]}" if len(steps) > 1 else f"a grid of {steps[0]}"
    rest = " A choice off the grid is read as the nearest step." * bool(strays)
    return (f"{which} lie on {grid} steps, taken as tokens.{rest}",)


def off_grid(sample: Sample[Any]) -> int:
    """The choices that are far from a whole number of the tokens that were named."""
    return int((_apart(sample.position * sample.tokens[sample.menu]) > 0.25).sum())


def few_strays(strays: int, interior: int) -> bool:
    return strays <= 2 + STRAYS * interior


def _inside(position: Floats) -> Bools:
    return (position > CORNER) & (position < 1 - CORNER)


def _crowd(menu: Ints, position: Floats, inside: Bools) -> Bools:
    """The repeats of each menu's commonest interior choice."""
    keys = 2 * menu + position.round(7)
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    order = np.lexsort([np.bincount(which, inside), menu[first]])
    crowd = np.isin(which, order[np.diff(menu[first][order], append=-1) != 0])
    crowd[first] = False
    return crowd


def _apart(counts: Floats) -> Floats:
    return np.abs(counts - np.round(counts))


def _own_grids(rows: Sequence[Ints], position: Floats, error: Floats, shared: Ints) -> Ints:
    if len(rows) == 1:
        return shared
    own = np.array([token_grid(position[at], error[at]) for at in rows])
    choices = np.array([_inside(position[at]).sum() for at in rows])
    unknown = (own == 0) & (choices > 0)
    if not own.any() or (shared.any() and unknown.any()):
        own = np.where(own > 0, own, shared)
    elif unknown.any():
        # Beside exact menus, a grid needs many choices, and few steps that rounding did not make.
        coarse = np.array([error[at].max() for at in rows]) * own < TELLING
        return np.asarray(own * (coarse & (own <= COARSE_UNITS) & (choices >= FEWEST_CHOICES)))
    # A menu with only corners shows no grid. The coarsest claims least about its types.
    return np.where(choices > 0, own, own[own > 0].min(initial=own.max()))


def token_grid(position: Floats, error: Floats) -> int:
    """The tokens of which all but a few choices are a whole number, or 0."""
    if not (inside := _inside(position)).any():
        return 0
    order = np.lexsort([error[inside], position[inside]])
    values, errors, corners = position[inside][order], error[inside][order], not inside.all()
    # Round payouts need not have been rounded, so an exact fit counts however coarse they are.
    readings = [np.zeros_like(errors), *[errors] * bool(errors.any())]
    return min(_best_grid(values, own, corners) for own in readings)[1]


def _best_grid(rising: Floats, errors: Floats, corners: bool) -> tuple[float, int]:
    """Its cost, and its tokens."""
    grids = np.arange(2, FINEST_GRID + 1)
    grids = grids[grids * errors.max() <= 0.5]
    counts = np.outer(grids, few := thinned(rising, 36))
    misses = _apart(counts) > NEAR + np.outer(grids, thinned(errors, 36))
    best = np.inf, 0
    for grid in grids[misses.sum(axis=1) <= min(2 + len(few) // 6, (len(few) - 1) // 2)].tolist():
        if len(rising) * np.log(grid) > best[0]:
            break
        if (strays := _strays(grid, rising, errors, corners)) is not None:
            cost = (len(rising) - strays + 2) * np.log(grid)
            best = min(best, (cost + strays * np.log(FINEST_GRID * len(rising)), grid))
    return best


def _strays(grid: int, rising: Floats, errors: Floats, corners: bool) -> int | None:
    """How many choices are off a grid, or None if the rest do not show that it is one."""
    points, room = np.round(grid * rising), NEAR + grid * errors
    apart = np.abs(grid * rising - points) / room
    on = apart <= 1
    telling = on & (points > 0) & (points < grid) & (room < TELLING)
    strays = int((~on).sum())
    if not few_strays(strays, len(rising)) or strays >= (shown := int(telling.sum())):
        return None
    # A few simple fractions always share some fine grid.
    if grid > (2 * shown if strays and shown < FEWEST_CHOICES else (shown + 1) ** 3):
        return None
    # Exact choices can crowd about one point.
    if not corners and np.ptp(points[on]) == 0:
        return None
    chances = np.log(2 * room[telling] * max(apart[telling].max(), 1e-12))
    # Repeats are strong evidence, but any one value is near some grid, however often it is chosen.
    new = np.diff(rising[telling], prepend=-1) > 1e-7
    unlikely = chances.sum() + strays * np.log(len(rising)) < np.log(CHANCE)
    return strays if unlikely and chances[new].sum() < np.log(0.05 / grid**2) else None
