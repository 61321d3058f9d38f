"""A pooled model as one would write it for statsmodels. It shares no code with the engine."""

import numpy as np
from scipy.special import log_expit
from statsmodels.base.model import GenericLikelihoodModel
from statsmodels.tools.numdiff import approx_hess


class PlainPooled(GenericLikelihoodModel):
    """CRRA and logit Fechner noise, on a tidy frame whose lotteries have the better prize first.

    `designs` has a matrix for gamma, for RDU one each for Prelec's a and b, and one for mu. All
    but gamma are in logs, or with `levels` as they are.
    """

    def __init__(self, frame, designs, levels=False):
        self.designs, self.levels = designs, levels
        self.lotteries = [frame[[f"{x}a1", f"{x}a2", f"{x}p1"]].to_numpy(float).T for x in "LR"]
        self.groups = np.unique(frame["subject"], return_inverse=True)[1]
        right = frame["choice"].map({"L": 0.0, "I": 0.5, "R": 1.0}).to_numpy(float)
        super().__init__(right, np.hstack(designs))
        self.df_model, self.df_resid = self.exog.shape[1] - 1, len(right) - self.exog.shape[1]

    def loglikeobs(self, params):
        parts = np.split(params, np.cumsum([x.shape[1] for x in self.designs])[:-1])
        gamma, *rest = (x @ part for x, part in zip(self.designs, parts, strict=True))
        *shapes, mu = rest if self.levels else np.exp(rest)
        values = []
        for high, low, chance in self.lotteries:
            low = np.where(chance < 1, low, high)  # an unused slot holds 0
            if shapes:
                chance = np.exp(-shapes[1] * np.abs(np.log(chance)) ** shapes[0])
            values.append(
                (chance * high ** (1 - gamma) + (1 - chance) * low ** (1 - gamma)) / (1 - gamma)
            )
        index = (values[1] - values[0]) / mu
        return self.endog * log_expit(index) + (1 - self.endog) * log_expit(-index)

    def clustered(self, start=None):
        """Coefficients, Stata's clustered covariance and the log-likelihood."""
        if start is None:
            start = np.concatenate([np.zeros(x.shape[1]) for x in self.designs])
            start[0], start[-self.designs[-1].shape[1]] = 0.5, 2.0
        with np.errstate(all="ignore"):
            found = self.fit(
                start,
                method="bfgs",
                maxiter=2000,
                gtol=1e-8,
                disp=False,
                warn_convergence=False,
                cov_type="cluster",
                cov_kwds={"groups": self.groups, "use_correction": False},
            )
        count = self.groups.max() + 1
        return found.params, found.cov_params() * count / (count - 1), found.llf

    def refined(self, params):
        """The same covariance with an extrapolated Hessian. Rounding can cost statsmodels' own
        its fourth digit."""
        wide, narrow = (
            approx_hess(params, self.loglike, epsilon=step / np.abs(self.exog).max(axis=0))
            for step in (2e-3, 1e-3)
        )
        scores = np.array([np.bincount(self.groups, x) for x in self.score_obs(params).T])
        influence = np.linalg.solve((4 * narrow - wide) / 3, scores)
        return influence @ influence.T * scores.shape[1] / (scores.shape[1] - 1)


def designs_of(frame, equations):
    return [
        np.column_stack([np.ones(len(frame)), frame[names].to_numpy(float)]) for names in equations
    ]


def as_reported(designs, params, covariance, levels=False):
    """Estimates and errors, with an equation in logs that has no covariate as its parameter."""
    alone = np.concatenate([[x.shape[1] == 1 and not levels] * x.shape[1] for x in designs])
    alone[0] = False
    estimates = np.where(alone, np.exp(params), params)
    return estimates, np.sqrt(np.diag(covariance)) * np.where(alone, estimates, 1)
