"""The properties of Appendix B: whether each holds in the sample, a witness, and a test."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from choicescope.arrays import Ints
from choicescope.jobs import Job
from choicescope.orum.domains import levels_of
from choicescope.orum.resampling import Verdict
from choicescope.orum.sample import Inapplicable
from choicescope.orum.shapes import Shape
from choicescope.orum.shares import MOST_CLAIMS, Shares, claim, share
from choicescope.wording import counted, number

ON_THE_LINE = 1e-6  # in log-odds


@dataclass(frozen=True, eq=False)
class Property:
    name: str
    holds: bool | None  # None if it says nothing of these menus
    witness: str = ""  # its clearest failure, or why it says nothing
    test: Verdict | None = None
    certain: bool = False  # no sampling error could explain the failure


def monotone_claims(shares: Shares) -> Ints:
    """A lower threshold has no larger cumulative share. With many, only near ones are compared."""
    menu, place, types = shares.thresholds
    levels, points = levels_of(types), share(menu, 0, place)
    reach = min(len(menu), MOST_CLAIMS // (2 * len(menu) + 1) + 1)
    low, high = np.nonzero(np.arange(len(menu))[:, None] + np.arange(1, reach + 1) < len(menu))
    high = low + high + 1
    low, high = low[menu[low] != menu[high]], high[menu[low] != menu[high]]
    tied = levels[low] == levels[high]
    return claim(points[np.r_[low, high[tied]]], points[np.r_[high, low[tied]]])


def conflict(menus: Ints, places: Ints) -> Ints:
    """[..., claim, side, 3], from [..., menu]: all fail if one quantile picks all those places."""
    j, k = np.nonzero(~np.eye(menus.shape[-1], dtype=bool))
    return claim(share(menus, 0, places + 1)[..., j, :], share(menus, 0, places)[..., k, :])


@dataclass(frozen=True, eq=False)
class Checker:
    shares: Shares
    draws: int
    job: Job
    testable: bool = True

    def acyclicity(self, cycles: list[tuple[Ints, Ints]]) -> Property:
        """`cycles` are the menus and places of the longer cycles that some quantile has."""
        name, shares = "Quantile Acyclicity", self.shares
        if not (tangled := self._tangled()).size:
            return Property(name, None, "the menus overlap too little for any choices to conflict")
        menus, places = self._reversals(nested=False)
        found = [shares.weakest(conflict(menus, places))]
        found += [shares.weakest(conflict(*cycle)[None]) for cycle in cycles]
        claims, (menu, place) = np.concatenate(found), shares.cells
        among = claims
        if len(tangled) > 2:  # a long cycle could turn on any two cumulative shares
            own = np.isin(menu, tangled) & (place > 0)
            _within_limit(int(own.sum()) ** 2)
            points = share(menu[own], 0, place[own])
            every = claim(points[:, None], points)[menu[own, None] != menu[own]]
            among = np.concatenate([every, claims])

        def witness(at: int) -> str:
            return self._cycle(
                *(cycles[at - len(menus)] if at >= len(menus) else (menus[at], places[at]))
            )

        return self._judged(name, claims, witness, among)

    def warp(self, nested: bool) -> Property:
        """Property alpha is D-WARP between a menu and its submenus."""
        name = "Quantile α" if nested else "Quantile D-WARP"
        if not any(self._overlaps(nested)):
            reason = "no menu is part of another" if nested else "no menus share two alternatives"
            return Property(name, None, reason)
        menus, places = self._reversals(nested)
        claims = self.shares.weakest(conflict(menus, places))
        return self._judged(name, claims, lambda at: self._cycle(menus[at], places[at]))

    def regularity(self) -> Property:
        claims = [
            claim(share(large, there, there + 1), share(small, here, here + 1))
            for small, large, here, there in self._overlaps(nested=True)
        ]
        if not claims:
            return Property("Regularity", None, "no menu is part of another")
        return self._of_alternatives("Regularity", np.concatenate(claims))

    def centrality(self) -> Property:
        shares, sizes, claims, applies = self.shares, self.shares.sample.domain.sizes, [], False
        for pair, triple, here, there in self._overlaps(nested=True):
            if sizes[pair] == 2 and sizes[triple] == 3 and 1 in there:
                applies, end = True, np.argmax(there != 1)
                ends = share(
                    [pair, triple], [here[end], there[end]], [here[end] + 1, there[end] + 1]
                )
                claims += [ends, ends[::-1]] if shares.counts[shares.first[triple] + 1] else []
        if not applies:
            return Property("Centrality", None, "no menu of three has a pair with its middle")
        return self._of_alternatives("Centrality", np.array(claims, np.intp).reshape(-1, 2, 3))

    def monotonicity(self) -> Property:
        name, shares, domain = "Monotonicity", self.shares, self.shares.sample.domain
        claims = monotone_claims(shares)

        def witness(at: int) -> str:
            return "M{}, but m{}.".format(
                *(self._point(menu, place)[1:] for menu, _, place in claims[at])
            )

        found = self._judged(name, claims, witness) if len(claims) else None
        if stray := self._stray():
            return Property(name, False, stray, found.test if found else None, certain=True)
        reason = "only one menu has thresholds" if len(domain.cuts) > 1 else "there is one menu"
        return found or Property(name, None, reason)

    def additivity(self, shape: Shape, test: Verdict | None) -> Property:
        """D-CLA holds exactly when the thresholds' log-odds lie on one rising line."""
        name, (menu, place, types) = "D-CLA", self.shares.thresholds
        if stray := self._stray():
            return Property(name, False, stray, test, certain=True)
        if not levels_of(types).any():
            return Property(name, None, "the menus have fewer than two different thresholds")
        below = self.shares.below(menu, place)
        if (ends := np.flatnonzero((below == 0) | (below == 1))).size:
            point = self._point(menu[ends[0]], place[ends[0]])
            return Property(name, False, f"M{point[1:]}, but every share must be positive.", test)
        odds = shape.quantile(below)
        off = odds - np.interp(types, types[[0, -1]], odds[[0, -1]])
        worst = int(np.abs(off).argmax())
        if odds[-1] > odds[0] and abs(off[worst]) < ON_THE_LINE:
            return Property(name, True, "", test)
        shown = dict.fromkeys([0, *[worst] * int(odds[-1] > odds[0]), len(odds) - 1])
        points = "; ".join(self._point(menu[at], place[at]) for at in shown)
        return Property(
            name, False, f"M{points[1:]}. Their {shape.link} are on no rising line.", test
        )

    def _judged(
        self, name: str, claims: Ints, witness: Callable[[int], str], among: Ints | None = None
    ) -> Property:
        z = self.shares.z(claims)
        test = (
            self.shares.test(claims, name, self.draws, self.job, among) if self.testable else None
        )
        failed = bool((z > 0).any())
        return Property(name, not failed, witness(int(z.argmax())) if failed else "", test)

    def _of_alternatives(self, name: str, claims: Ints) -> Property:
        sample = self.shares.sample

        def witness(at: int) -> str:
            (menu, place, _), (other, _, _) = claims[at]
            more, less = _apart(*self.shares.value(claims[at]))
            return (
                f"{sample.domain.labels[menu, place]} has a share of {more} in menu "
                f"{sample.names[menu]}, but {less} in menu {sample.names[other]}."
            )

        return self._judged(name, claims, witness)

    def _cycle(self, menus: Ints, places: Ints) -> str:
        sample = self.shares.sample
        low, high = _apart(
            self.shares.below(menus, places).max(), self.shares.below(menus, places + 1).min()
        )
        names = [sample.names[menu] for menu in menus]
        links = cycle_links(names, sample.domain.labels[menus, places].tolist())
        return f"At quantiles above {low} and up to {high}, {links}."

    def _point(self, menu: int, place: int) -> str:
        sample = self.shares.sample
        below = float(self.shares.value(share(menu, 0, place)))
        cut = number(round(float(sample.domain.cuts[menu, place]), 9))
        return f"menu {sample.names[menu]} puts {below:.4g} of types below {cut}"

    def _stray(self) -> str:
        sample, (menu, place) = self.shares.sample, self.shares.cells
        cuts = sample.domain.cuts
        counts = self.shares.counts * (cuts[menu, place] >= cuts[menu, place + 1])
        if not counts.any():
            return ""
        at, total = counts.argmax(), counted(int(np.ceil(counts.sum())), "choice")
        return (
            f"No type makes {total}, such as of {sample.domain.labels[menu[at], place[at]]} in "
            f"menu {sample.names[menu[at]]}."
        )

    @cached_property
    def _members(self) -> Ints:
        """[menu, alternative]: its place, or -1."""
        menu, place = self.shares.cells
        _, alternative = np.unique(
            self.shares.sample.domain.offered[menu, place], return_inverse=True
        )
        members = np.full((menu[-1] + 1, alternative.max() + 1), -1, dtype=np.int32)
        members[menu, alternative] = place
        return members

    def _tangled(self) -> Ints:
        """The menus that a cycle could pass through."""
        has = self._members >= 0
        while True:
            kept = has & (has.sum(axis=0) > 1) & (has.sum(axis=1) > 1)[:, None]
            if (kept == has).all():
                return np.flatnonzero(has.any(axis=1))
            has = kept

    def _overlaps(self, nested: bool) -> Iterator[tuple[int, int, Ints, Ints]]:
        """Two menus that share two alternatives or more, and where each has them."""
        has = self._members >= 0
        shared = has.astype(np.float32) @ has.T.astype(np.float32)
        wanted = shared == np.diag(shared)[:, None] if nested else np.triu(shared > 1)
        for first, second in np.argwhere(wanted & ~np.eye(len(has), dtype=bool)).tolist():
            both = has[first] & has[second]
            yield first, second, self._members[first, both], self._members[second, both]

    def _reversals(self, nested: bool) -> tuple[Ints, Ints]:
        """[case, 2]: menus, and different places chosen in them that both menus offer."""
        shares, found, total = self.shares, [np.empty((0, 4), np.intp)], 0
        for first, second, here, there in self._overlaps(nested):
            made = np.outer(
                shares.counts[shares.first[first] + here],
                shares.counts[shares.first[second] + there],
            )
            j, k = np.nonzero(made * ~np.eye(len(here), dtype=bool))
            found.append(np.column_stack(np.broadcast_arrays(first, second, here[j], there[k])))
            _within_limit(total := total + len(j))
        cases = np.concatenate(found)
        return cases[:, :2], cases[:, 2:]


def cycle_links(menus: list[str], picks: list[str]) -> str:
    return ", and ".join(
        f"menu {menu} picks {pick} over {other}"
        for menu, pick, other in zip(menus, picks, [*picks[1:], picks[0]], strict=True)
    )


def _apart(first: float, second: float) -> tuple[str, str]:
    digits = next((n for n in range(3, 12) if f"{first:.{n}g}" != f"{second:.{n}g}"), 3)
    return f"{first:.{digits}g}", f"{second:.{digits}g}"


def _within_limit(claims: int) -> None:
    if claims > MOST_CLAIMS:
        raise Inapplicable(f"it would take over {MOST_CLAIMS:,} comparisons of shares")
