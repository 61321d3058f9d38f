"""The hierarchical model as a plain script would fit it. It shares no code with the engine.

Traits are gamma, under RDU ln a and ln b, and ln nu. A population is a row of means, SDs and
correlations. All subjects must have the same rows.
"""

import numpy as np
from scipy.special import log_expit


class PlainHierarchy:
    def __init__(self, choices, size):
        self.size, self.right = size, choices.right.reshape(len(choices.subjects), -1)
        prizes, chances = (
            x[: self.right.shape[1]] for x in (choices.prizes, choices.probabilities)
        )
        order = np.argsort(-prizes, axis=2, kind="stable")
        self.prizes = np.take_along_axis(np.where(chances > 0, prizes, 1), order, 2)
        self.or_better = np.take_along_axis(chances, order, 2).cumsum(axis=2).round(12)
        self.average = (prizes * chances).sum(axis=2).mean()

    def index(self, traits):
        """For traits [point, trait]: the index and the stakes, each [point, pair]."""
        power, weights = 1 - traits[:, 0, None, None].clip(-5, 5), self.or_better[None]
        if self.size == 4:
            a, b = np.exp(traits[:, 1:3].T[:, :, None, None, None]).clip(0.1, 10)
            weights = np.exp(-b * np.abs(np.log(weights.clip(1e-300))) ** a) * (weights > 0)
        zero, weights = self.prizes == 0, np.diff(weights, prepend=0)
        powers = np.where(zero, 1, self.prizes / self.average) ** power[..., None]
        means = (weights * powers * ~zero).sum(axis=3)
        index = np.diff(means / power)[..., 0] / np.exp(traits[:, -1:])
        # Past gamma = 1, u(0) is minus infinity.
        ruin = (weights * zero).sum(axis=3) * (power < 0)
        safer = -np.sign(np.diff(ruin)[..., 0].round(9))
        equivalents = self.average * np.where(ruin > 0, 1, means) ** (1 / power) * (ruin == 0)
        return np.where(safer, 1e3 * safer, index), np.abs(np.diff(equivalents)[..., 0])

    def own_logliks(self, traits):
        """Of each subject, at their own row of traits."""
        index = self.index(traits)[0]
        return log_expit(np.where(self.right == 1, index, -index)).sum(axis=1)

    def costs(self, traits, alpha=0.95):
        """DDoR, AWC and RWC at each point."""
        index, stakes = self.index(traits)
        stakes *= stakes > 1e-9
        tried = np.pad(stakes, ((0, 0), (1, 0)))
        best = np.exp(log_expit(np.abs(index)))
        rho = np.where(tried[:, :, None] >= stakes[:, None], 1, best[:, None]).mean(axis=2)
        epsilon = np.where(rho >= alpha, tried, np.inf).min(axis=1, keepdims=True)
        shares = np.minimum(epsilon / np.maximum(stakes, 1e-100), 1)
        return rho[:, 0], np.minimum(epsilon, stakes).mean(axis=1), shares.mean(axis=1)

    def parts(self, population):
        means, sds, below = np.split(population, [self.size, 2 * self.size])
        correlations = np.eye(self.size)
        correlations[np.triu_indices(self.size, 1)] = below
        return means, sds, correlations + np.triu(correlations, 1).T

    def log_prior(self, population):
        means, sds, correlations = self.parts(population)
        if sds.min() <= 0 or np.linalg.eigvalsh(correlations)[0] <= 0:
            return -np.inf
        centres = np.array([0.3, *[0] * (self.size - 2), np.log(0.1)])
        return -((means - centres) ** 2).sum() / 18 - sds.sum() + np.linalg.slogdet(correlations)[1]

    def log_density(self, population, traits):
        means, sds, correlations = self.parts(population)
        scores = (traits - means) / sds
        squares = (scores @ np.linalg.inv(correlations) * scores).sum(axis=1)
        volume = np.log(2 * np.pi * sds**2).sum() + np.linalg.slogdet(correlations)[1]
        return -(squares + volume) / 2

    def sample(self, sweeps, random):
        """Random-walk Metropolis. Returns populations [sweep, entry] and traits [sweep, ...]."""
        size, count = self.size, len(self.right)
        middle = [0.3, *[0] * (size - 2), -3]
        population = np.array([*middle, *[0.4] * size, *[0] * (size * (size - 1) // 2)])
        traits = middle + 0.3 * random.standard_normal((count, size))
        logliks, kept = self.own_logliks(traits), []
        steps = np.where(np.arange(len(population)) < 2 * size, 0.6, 2) / np.sqrt(
            count * len(population)
        )
        for _ in range(sweeps):
            sds = self.parts(population)[1]
            trial = traits + random.uniform(0.2, 1) * sds * random.standard_normal(traits.shape)
            found = self.own_logliks(trial)
            gain = self.log_density(population, trial) - self.log_density(population, traits)
            better = np.log(random.random(count)) < found - logliks + gain
            traits = np.where(better[:, None], trial, traits)
            logliks = np.where(better, found, logliks)

            # The population moves alone, and then with its subjects in tow, which mixes better.
            for towing in (False, False, False, True):
                trial = population + steps * random.standard_normal(len(population))
                gain = self.log_prior(trial) - self.log_prior(population)
                if gain == -np.inf:
                    continue
                moved, found = traits, logliks
                if towing:
                    (old, was), (new, now) = (self._root(x) for x in (population, trial))
                    moved = new + np.linalg.solve(was, (traits - old).T).T @ now.T
                    found = self.own_logliks(moved)
                    gain += (found - logliks).sum()
                else:
                    before, after = (self.log_density(x, traits) for x in (population, trial))
                    gain += (after - before).sum()
                if np.log(random.random()) < gain:
                    population, traits, logliks = trial, moved, found
            kept.append((population, traits))
        return map(np.array, zip(*kept[sweeps // 10 :], strict=True))

    def _root(self, population):
        means, sds, correlations = self.parts(population)
        return means, sds[:, None] * np.linalg.cholesky(correlations)
