"""Every model's likelihood as a textbook writes it. It shares no code with the engine."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_ndtr

# Between them, these use every family for gains.
DOZEN = (
    "eut cara",
    "eut expo-power",
    "eut ce",
    "eut contextual probit",
    "eut luce",
    "eut tremble",
    "rdu power cara ce probit",
    "rdu tk contextual",
    "rdu prelec1 probit",
    "rdu prelec2 contextual",
    "rdu power expo-power luce",
    "rdu tk cara tremble",
)
RANGES = {
    "gamma": (-5, 5),
    "cara_a": (-20, 20),
    "expo_r": (-5, 1 - 1e-5),
    "expo_a": (-20, 20),
    "loss_aversion": (0.1, 10),
    "power_g": (0.1, 10),
    "tk_g": (0.28, 10),
    "prelec_a": (0.1, 10),
    "prelec_b": (0.1, 10),
    "tremble": (0, 1),
}


class PlainModel:
    """Parameters come in a dict, by name. Prizes and probabilities are [row, side, slot]."""

    def __init__(self, words, prizes, probabilities, right=None):
        self.words, self.right = words.split(), right
        order = np.argsort(-prizes, axis=2, kind="stable")
        self.prizes = np.take_along_axis(prizes, order, 2)
        self.probabilities = np.take_along_axis(probabilities, order, 2)
        self.or_better = np.round(np.cumsum(self.probabilities, axis=2), 12)
        self.or_worse = np.round(np.cumsum(self.probabilities[:, :, ::-1], axis=2)[:, :, ::-1], 12)
        offered = np.where(self.probabilities > 0, self.prizes, np.nan)
        self.best, self.worst = np.nanmax(offered, axis=(1, 2)), np.nanmin(offered, axis=(1, 2))
        self.zero = (self.probabilities * (self.prizes == 0)).sum(axis=2)

    def utility(self, x, p):
        """With 0 in place of an infinite u(0), which `index` treats apart."""
        size = np.abs(x)
        if "gamma" in p:
            u = np.where(size > 0, size, 1) ** (1 - p["gamma"]) / (1 - p["gamma"]) * (size > 0)
        else:
            a = p.get("cara_a", p.get("expo_a")) or 1e-30
            u = -np.expm1(-a * size ** (1 - p.get("expo_r", 0))) / a
        return np.where(x < 0, -p["loss_aversion"] * u, u) if "loss_aversion" in p else u

    def money(self, value, p):
        loss = (value < 0) & ("loss_aversion" in p)
        value = np.where(loss, -value / p.get("loss_aversion", 1), value)
        if "gamma" in p:
            x = np.abs(value * (1 - p["gamma"])) ** (1 / (1 - p["gamma"]))
            return np.where((self.zero > 0) & (p["gamma"] > 1), 0, np.where(loss, -x, x))
        a = p.get("cara_a", p.get("expo_a")) or 1e-30
        x = np.abs(-np.log1p(-a * value) / a) ** (1 / (1 - p.get("expo_r", 0)))
        return np.where(loss, -x, x)

    def weight(self, q, p):
        if "power_g" in p:
            return q ** p["power_g"]
        if "tk_g" in p:
            return q ** p["tk_g"] / (q ** p["tk_g"] + (1 - q) ** p["tk_g"]) ** (1 / p["tk_g"])
        if "prelec_a" in p:
            logs = np.abs(np.log(np.maximum(q, 1e-300)))
            return np.exp(-p.get("prelec_b", 1) * logs ** p["prelec_a"]) * (q > 0)
        return q

    def values(self, p):
        weights = np.diff(self.weight(self.or_better, p), axis=2, prepend=0)
        if "loss_aversion" in p:
            losses = -np.diff(self.weight(self.or_worse, p), axis=2, append=0)
            weights = np.where(self.prizes < 0, losses, weights)
        return (weights * self.utility(self.prizes, p)).sum(axis=2)

    def index(self, p):
        value, ruinous = self.values(p), p.get("gamma", 0) > 1
        if "ce" in self.words:
            value = self.money(value, p)
        if "luce" in self.words:
            value = np.log(value)
        index = (value[:, 1] - value[:, 0]) / p["mu"]
        if "contextual" in self.words:
            index /= np.abs(self.utility(self.best, p) - self.utility(self.worst, p)) + 1e-300
            if ruinous:
                kept = self.weight(np.round(1 - self.zero, 12), p)
                index = np.where(self.worst == 0, (kept[:, 1] - kept[:, 0]) / p["mu"], index)
        elif ruinous and "ce" not in self.words:
            safer = np.sign(np.round(self.zero[:, 0] - self.zero[:, 1], 9))
            index = np.where(safer, 1e3 * safer, index)
        return index

    def log_chances(self, p):
        """Of choosing left and right."""
        index = self.index(p)
        logs = (log_ndtr if "probit" in self.words else log_expit)(np.array([-index, index]))
        if p.get("tremble"):
            logs = np.log((1 - p["tremble"]) * np.exp(logs) + p["tremble"] / 2)
        return logs

    def loglik(self, p):
        left, right = self.log_chances(p)
        return float(self.right @ right + (1 - self.right) @ left)

    def loss(self, names):
        def loss(x):
            with np.errstate(all="ignore"):
                value = self.loglik({**dict(zip(names, x, strict=False)), "mu": np.exp(x[-1])})
            return -value if np.isfinite(value) else 1e9

        return loss

    def best_of(self, starts, names, random):
        """The highest log-likelihood of bounded searches. Prizes must be at most 1 in size."""
        bounds = [RANGES[name] for name in names]
        if {"luce", "cpt"} & set(self.words) and names[0] == "gamma":
            bounds[0] = (-5, 1 - 1e-5)
        best = -np.inf
        for start in range(starts):
            x = []
            for name, (low, high) in zip(names, bounds, strict=True):
                if low > 0:
                    x.append(np.clip(np.exp(random.uniform(-1, 1) * (1 + start % 2)), low, high))
                elif name == "tremble":
                    x.append(random.uniform(0.01, 0.4))
                else:
                    x.append(random.uniform(low, high) if start % 2 else random.uniform(-1, 0.95))
            with np.errstate(all="ignore"):
                gaps = np.abs(self.index({**dict(zip(names, x, strict=True)), "mu": 1.0}))
            x.append(np.log(np.nanmedian(gaps[gaps != 1e3]) + 1e-20) + random.uniform(-3, 1))
            found = minimize(self.loss(names), x, method="L-BFGS-B", bounds=[*bounds, (-30, 30)])
            best = max(best, -found.fun)
        return best
