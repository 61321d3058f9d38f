"""The welfare analysis as a plain script would do it. It shares no code with the engine."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit


class PlainSubject:
    """One subject's rows: prizes and probabilities [row, side, slot], and choices of the right."""

    def __init__(self, prizes, probabilities, right):
        order = np.argsort(-prizes, axis=2, kind="stable")
        self.prizes = np.take_along_axis(prizes, order, 2)
        self.probabilities = np.take_along_axis(probabilities, order, 2)
        self.cumulative = np.cumsum(self.probabilities, axis=2)
        self.cumulative[self.cumulative > 1 - 1e-12] = 1
        self.unit = self.prizes.max()
        self.right = right

    @classmethod
    def of(cls, choices, place):
        rows = (choices.subject == place) & ~np.isnan(choices.right)
        return cls(choices.prizes[rows], choices.probabilities[rows], choices.right[rows])

    def weights(self, prelec=()):
        if not len(prelec):
            return self.probabilities
        with np.errstate(divide="ignore"):
            weighted = np.exp(-prelec[1] * np.abs(np.log(self.cumulative)) ** prelec[0])
        return np.diff(weighted, axis=2, prepend=0)

    def values(self, gamma, prelec=(), unit=1.0):
        """Each lottery's value from its positive prizes, and its chance of zero."""
        positive = self.prizes > 0
        x = np.where(positive, self.prizes / unit, 1)
        u = np.log(x) if gamma == 1 else x ** (1 - gamma) / (1 - gamma)
        value = (self.weights(prelec) * u * positive).sum(axis=2)
        return value, (self.probabilities * ~positive).sum(axis=2)

    def index(self, gamma, mu, prelec=(), unit=1.0):
        value, zero = self.values(gamma, prelec, unit)
        index = (value[:, 1] - value[:, 0]) / mu
        if gamma >= 1:
            safer = np.sign(np.round(zero[:, 0] - zero[:, 1], 9))
            index = np.where(safer, 1e6 * safer, index)
        return index

    def loglik(self, gamma, mu, prelec=(), unit=1.0):
        index = self.index(gamma, mu, prelec, unit)
        return float(self.right @ log_expit(index) + (1 - self.right) @ log_expit(-index))

    def costs(self, gamma, mu, alpha, prelec=()):
        """DDoR, epsilon, AWC and RWC, by trying every stake as epsilon."""
        value, zero = self.values(gamma, prelec)
        with np.errstate(divide="ignore"):
            ce = np.exp(value) if gamma == 1 else np.abs((1 - gamma) * value) ** (1 / (1 - gamma))
        ce[(zero > 0) & (gamma >= 1)] = 0
        stake = np.abs(ce[:, 1] - ce[:, 0])
        stake[stake < 1e-12 * self.prizes.max(axis=(1, 2))] = 0
        best = np.exp(log_expit(np.abs(self.index(gamma, mu, prelec))))

        def rho(epsilon):
            return np.where(epsilon >= stake, 1, best).mean()

        epsilon = min(value for value in (0, *stake) if rho(value) >= alpha)
        shares = [1 if epsilon >= s else epsilon / s for s in stake] if epsilon else [0]
        return rho(0), epsilon, np.minimum(epsilon, stake).mean(), np.mean(shares)

    def best_of(self, starts, model, random):
        """The highest log-likelihood that bounded searches from random starts reach."""
        weighted = 2 * (model == "rdu")

        def loss(x):
            return -self.loglik(x[0], np.exp(x[1]), np.exp(x[2:]), self.unit)

        bounds = [(-5, 5), (-60, 60), *[(np.log(0.1), np.log(10))] * weighted]
        best = -np.inf
        for start in range(starts):
            wide = start % 2
            x = [random.uniform(-5, 5) if wide else random.uniform(-1, 0.95), 0.0]
            x += list(random.uniform(-1, 1, weighted) * (2.3 if wide else 1))
            gaps = np.abs(self.index(x[0], 1.0, np.exp(x[2:]), self.unit))
            x[1] = np.log(np.median(gaps[gaps != 1e6]) + 1e-20) + random.uniform(-2, 1)
            best = max(best, -minimize(loss, x, method="L-BFGS-B", bounds=bounds).fun)
        return best
