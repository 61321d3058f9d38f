"""Steps 1 and 2 for choices on a line and from discrete menus."""

from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.discrete import DiscreteChoices
from choicescope.data.line import LineChoices
from choicescope.data.menus import MenuChoices
from choicescope.data.pairs import ranked
from choicescope.errors import DataError
from choicescope.jobs import Job
from choicescope.orum.applications import APPLICATIONS
from choicescope.orum.domains import Discrete, Gambles, Interval
from choicescope.orum.grids import common_step, grid_note, menu_grids, off_grid
from choicescope.orum.heaps import Scale, find_heaps
from choicescope.orum.ordering import Ordered
from choicescope.orum.rounding import recorded_unit
from choicescope.orum.sample import Sample
from choicescope.orum.thresholds import Thresholds, crra_thresholds
from choicescope.wording import counted, listed, number

# With fewer on a line, steps under a tenth of their spread sway no test. They are taken as exact,
# since the trembles that come with a grid would cost much power.
FEW_CHOICES = 50
MOST_PAIRS = 500_000  # of lotteries within menus
NARROWEST = 1e-8  # a range of types any narrower is three lotteries that cross at one type


@dataclass(frozen=True, eq=False)
class Menu:
    """One row of a `Discrete`."""

    name: str
    offered: Ints
    labels: list[str]
    cuts: Floats  # between the alternatives


def discrete_sample(
    kind: type[Discrete],
    menus: list[Menu],
    menu: Ints,
    subject: Ints,
    place: Ints,
    halved: Bools | None = None,
) -> Sample[Discrete]:
    sizes = np.array([len(own.offered) for own in menus])
    offered, cuts = (
        np.full((len(menus), sizes.max()), -1),
        np.full((len(menus), sizes.max() + 1), np.inf),
    )
    labels = np.full(offered.shape, "", dtype=object)
    for at, (own, size) in enumerate(zip(menus, sizes, strict=True)):
        offered[at, :size], labels[at, :size] = own.offered, own.labels
        cuts[at, :size] = [-np.inf, *own.cuts]
    by = np.lexsort([*([] if halved is None else [halved]), subject, place, menu])
    return Sample(
        domain=kind(offered, labels.astype(str), cuts),
        names=tuple(own.name for own in menus),
        tokens=sizes - 1,
        unit=np.zeros(len(menus)),
        menu=menu[by],
        subject=subject[by],
        position=(place / (sizes - 1)[menu])[by],
        chosen=place[by, None].astype(float),
        halved=None if halved is None else halved[by],
    )


def order_line(
    choices: LineChoices, tokens: int = 0, domain_name: str = Interval.name
) -> Ordered[Interval]:
    """Without `tokens`, any grid is found from the choices."""
    rows, first, menu, names = _menus(choices, by_offer=True)
    kind = APPLICATIONS[domain_name].domain
    assert issubclass(kind, Interval)
    domain, chosen = kind(choices.low[first], choices.high[first]), choices.choice[rows]
    lengths, position = domain.high - domain.low, domain.positions(menu, chosen)
    error = recorded_unit(chosen) / 2 / lengths[menu]
    step = common_step(np.r_[chosen, domain.low, domain.high], lengths.max())
    by_step = [np.rint(lengths / step).astype(np.int64)] if step else []
    steps = np.full(len(first), tokens) if tokens else menu_grids(menu, position, error, by_step)
    if not tokens and len(chosen) < FEW_CHOICES and (lengths < steps * chosen.std() / 10).all():
        steps = np.zeros_like(steps)
    by = np.lexsort([choices.subject[rows], chosen, menu])
    sample = Sample(
        domain=domain,
        names=tuple(names),
        tokens=steps,
        unit=np.zeros(len(first)),
        menu=menu[by],
        subject=choices.subject[rows][by],
        position=position[by],
        chosen=chosen[by, None],
    )
    scales = [Scale("{}", chosen[by], domain.low, lengths, recorded_unit(chosen))]
    heaped = find_heaps(sample, scales, np.zeros(len(sample), bool))
    if tokens:
        return Ordered(sample, off_grid=off_grid(sample), heaped=heaped)
    notes = grid_note(sample, error[by])
    if by_step and (steps == by_step[0]).all():
        notes = (
            f"All choices are multiples of {step:g}, so each stands for the peaks nearest to it.",
        )
    return Ordered(sample, notes=notes, heaped=heaped).rounded(always=False)


def _menus(choices: MenuChoices, by_offer: bool) -> tuple[Ints, Ints, Ints, list[str]]:
    """The rows with a choice, one row of each menu in order, each row's menu, and their names."""
    if not (rows := np.flatnonzero(choices.answered)).size:
        raise DataError(f"{choices.name} has no choices: all are missing.")
    _, first, menu = np.unique(choices.menu[rows], return_index=True, return_inverse=True)
    first = rows[first]
    if not choices.menus_named:
        return rows, first, menu, [str(at + 1) for at in range(len(first))]
    names = choices.labels["menu"].iloc[first].tolist()
    order = np.lexsort([np.array(list(map(len, names))), choices.offer[first] * by_offer])
    return rows, first[order], np.argsort(order)[menu], [names[at] for at in order]


def order_discrete(choices: DiscreteChoices, wealth: float, job: Job) -> Ordered[Discrete]:
    """Thresholds are the data's own, or else those of CRRA types between the lotteries."""
    rows, first, menu, names = _menus(choices, by_offer=False)
    subject, place, sizes = choices.subject[rows], choices.chosen[rows], choices.sizes[first]
    labels = np.array(choices.alternatives, dtype=object)[choices.offered[first]]
    if choices.thresholds is not None or choices.prizes is None or choices.probabilities is None:
        cuts = (
            np.full(labels.shape, np.nan)
            if choices.thresholds is None
            else choices.thresholds[first]
        )
        menus = [
            Menu(name, choices.offered[row, :size], labels[at, :size].tolist(), cuts[at, 1:size])
            for at, (name, row, size) in enumerate(zip(names, first, sizes, strict=True))
        ]
        return Ordered(discrete_sample(Discrete, menus, menu, subject, place))

    chances = choices.probabilities[first]
    prizes = with_wealth(choices.name, choices.prizes[first], chances, wealth)
    if (count := int((sizes * (sizes - 1) // 2).sum())) > MOST_PAIRS:
        raise DataError(
            f"The menus of {choices.name} hold {count:,} pairs of lotteries, and the limit is "
            f"{MOST_PAIRS:,}. Give each alternative's threshold instead."
        )
    slots = prizes.shape[2]
    canonical = np.hstack(ranked(prizes.reshape(-1, slots), chances.reshape(-1, slots)))
    lottery = np.unique(canonical, axis=0, return_inverse=True)[1].reshape(labels.shape)
    places = np.arange(labels.shape[1])
    of, j, k = np.nonzero((places[:, None] < places) & (places < sizes[:, None, None]))
    sides = of[:, None], np.column_stack([j, k])
    found = crra_thresholds(prizes[sides], chances[sides], job)

    menus, faults = [], []
    number_of, place_of = np.full(len(first), -1), np.zeros(labels.shape, np.intp)
    for at, pairs in enumerate(np.split(np.arange(count), np.flatnonzero(np.diff(of)) + 1)):
        if (odd := pairs[np.isnan(found.cut[pairs])]).size:
            both = listed(labels[at, [j[odd[0]], k[odd[0]]]].tolist())
            faults.append(f"in menu {names[at]}, {both} {no_order(found, odd[0])}")
            continue
        low, high = np.where(found.second_high[pairs], [j[pairs], k[pairs]], [k[pairs], j[pairs]])
        order, own = _envelope(sizes[at], low, high, found.cut[pairs])
        number_of[at], place_of[at, order] = len(menus), np.arange(sizes[at])
        menus.append(Menu(names[at], lottery[at, order], labels[at, order].tolist(), own))
    kept = number_of[menu] >= 0
    doubts = left_out(choices.name, faults, kept, "menu")
    sample = discrete_sample(
        Gambles, menus, number_of[menu][kept], subject[kept], place_of[menu, place][kept]
    )
    return Ordered(sample, notes=crra_notes(prizes, chances, wealth), doubts=doubts)


def _envelope(size: int, low: Ints, high: Ints, cut: Floats) -> tuple[Ints, Floats]:
    """A menu's order and cuts, from each pair's. A lottery is picked where it beats all others."""
    lowest, highest = np.full(size, -np.inf), np.full(size, np.inf)
    np.maximum.at(lowest, high, cut)
    np.minimum.at(highest, low, cut)
    picked = lowest + NARROWEST < highest
    order = np.argsort(np.bincount(high, minlength=size), kind="stable")
    order[picked[order]] = np.flatnonzero(picked)[np.argsort(lowest[picked])]
    tops = np.maximum.accumulate(np.where(picked, highest, -np.inf)[order])
    return order, tops[:-1]


def with_wealth(name: str, prizes: Floats, chances: Floats, wealth: float) -> Floats:
    if (least := prizes[chances > 0].min()) + wealth < 0:
        raise DataError(
            f"{name} has a prize of {least:g}, and CRRA utility needs amounts of 0 or more. Set "
            f"Background wealth (wealth) to at least {-least:g}."
        )
    return np.where(chances > 0, prizes + wealth, 0.0)


def crra_notes(prizes: Floats, chances: Floats, wealth: float) -> tuple[str, ...]:
    text = f"Thresholds are of CRRA utility over the prizes{f' plus {wealth:g}' * bool(wealth)}."
    zero = " With a prize of 0, types of 1 or more pick the lower chance of it."
    return (text + zero * bool((prizes[chances > 0] == 0).any()),)


def no_order(found: Thresholds, pair: int) -> str:
    if np.isnan(found.roots[pair, 0]):
        return "are the same lottery"
    return f"have two thresholds, {listed([number(round(x, 8)) for x in found.roots[pair]])}"


def left_out(name: str, faults: list[str], kept: Bools, noun: str) -> tuple[str, ...]:
    which = "; ".join([*faults[:5], *[f"and {len(faults) - 5:,} more"] * (len(faults) > 5)])
    if not kept.any():
        raise DataError(f"No {noun} of {name} is ordered by risk aversion: {which}.")
    extent = f"{counted(len(faults), noun)} with {counted(int((~kept).sum()), 'choice')}"
    return (f"Left out, as risk aversion gives no order: {extent} ({which}).",) if faults else ()
