"""Where each choice has its own budget: the test that types do not depend on the budget."""

from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.data.budgets import significant
from choicescope.jobs import Job
from choicescope.orum.covariates import regress
from choicescope.orum.domains import BudgetDomain
from choicescope.orum.fit import Fit
from choicescope.orum.resampling import Verdict, at_least, in_blocks, p_values
from choicescope.orum.sample import Inapplicable, Sample


@dataclass(frozen=True, eq=False)
class Independence(Verdict):
    by_ranks: bool  # else by a Wald test
    effects: dict[str, Verdict]  # each aspect's rank correlation or coefficient, and its p-value


def independence_test(
    sample: Sample[BudgetDomain], fit: Fit | None, draws: int, job: Job
) -> Independence:
    """Tokens round types differently in each budget, and CES types depend on a fitted alpha, so
    in those cases the budget enters the likelihood instead."""
    if not sample.domain.curved and not sample.tokens.any():
        return _by_ranks(sample, draws, job)
    if not fit or not isinstance(domain := fit.model.sample.domain, BudgetDomain):
        raise Inapplicable(
            "budgets differ between subjects, and there is no fit to compare them by"
        )
    regression = regress(fit, {"tau": _aspects(domain, fit.model.sample.menu)}, job)
    tested = np.array([term in ("slope", "wealth") for _, term in regression.names])
    if not (joint := regression.wald(tested)):
        raise Inapplicable("the data do not fix how types depend on the budget")
    effects = {
        regression.names[at][1]: Verdict(regression.estimate[at], regression.p_values[at])
        for at in np.flatnonzero(tested)
    }
    return Independence(joint.statistic, joint.p_value, False, effects)


def _aspects(domain: BudgetDomain, menu: Ints) -> dict[str, Floats]:
    """The response to the price of giving is what fixes alpha, so it cannot also be tested."""
    aspects = {"wealth": domain.wealth} | ({} if domain.curved else {"slope": domain.slope})
    logs = {name: np.log(significant(values))[menu] for name, values in aspects.items()}
    if not (varying := {name: values for name, values in logs.items() if np.ptp(values) > 1e-6}):
        raise Inapplicable("the budgets are all equally rich")
    return varying


def _by_ranks(sample: Sample[BudgetDomain], draws: int, job: Job) -> Independence:
    """Budgets are permuted within subjects, which is exact even if subjects' types drift."""
    from scipy.stats import rankdata

    group = sample.cluster if sample.panel else np.zeros(len(sample), dtype=np.intp)
    order = np.argsort(group, kind="stable")
    sizes = np.bincount(group)

    def centred(values: Floats) -> Floats:
        ranks = rankdata(significant(values))
        return np.asarray(ranks - (np.bincount(group, ranks) / sizes)[group])[order]

    # A payout recorded as 0 hides more types in a steep budget, so all hide as many.
    floor = sample.type_range(sample.menu, np.zeros(len(sample)))[1].max()
    types = centred(np.clip(sample.domain.types(sample.menu, sample.position), floor, 1e300))
    aspects = {name: centred(x) for name, x in _aspects(sample.domain, sample.menu).items()}
    group = group[order]
    spread = np.bincount(group, types**2) / np.maximum(sizes - 1, 1)
    errors = {name: np.sqrt(spread @ np.bincount(group, x**2)) for name, x in aspects.items()}
    if not (
        scaled := {name: x / errors[name] for name, x in aspects.items() if errors[name] > 1e-6}
    ):
        raise Inapplicable("no subject's types and budgets both vary")
    terms = np.array(list(scaled.values()))
    observed = np.abs(terms @ types)

    def reached(random: np.random.Generator, count: int) -> Ints:
        shuffled = types[np.argsort(group + random.random((count, len(group))), axis=1)]
        z = np.abs(shuffled @ terms.T)
        return np.asarray(np.r_[at_least(z.max(axis=1), observed.max()), at_least(z, observed)])

    blocks = in_blocks(reached, draws, len(sample), job, "Permuting budgets")
    p = p_values(sum(blocks, np.zeros(1 + len(terms), int)), draws)
    correlations = terms @ types / np.linalg.norm(terms, axis=1) / np.linalg.norm(types)
    effects = {
        name: Verdict(float(correlations[at]), float(p[at + 1])) for at, name in enumerate(scaled)
    }
    return Independence(float(observed.max()), float(p[0]), True, effects)
