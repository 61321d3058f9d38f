"""Whether a battery can tell a model's parameters apart, whatever the choices."""

from collections.abc import Iterable

import numpy as np

from choicescope.errors import DataError
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model
from choicescope.wording import counted, listed


def identifies(model: Model, battery: Battery) -> bool:
    """True if the parameters move the pairs' log-odds in independent directions."""
    free = {item.name for item in model.parameters if item.free}
    # Without risk or mixed lotteries, only the assumed shape of the noise would speak.
    if (free and len(battery.chances) == 2) or ("loss_aversion" in free and not battery.mixed):
        return False
    if not len(model.free):
        return True
    # The rank is the same at almost every point, so two arbitrary ones settle it.
    low, high = model.bounds().T[:, :, None]
    shares = np.array([0.5363, 0.4581]) + 0.0137 * np.arange(len(low))[:, None]
    points = np.vstack([low + shares * (high - low), np.zeros(2)])
    points[0, 0] = np.clip(0.63, low[0, 0], high[0, 0])  # where small prizes still count
    points[0] = np.minimum(points[0], model.utility.zero_limit - 0.1)
    points[-1] = -np.log(np.abs(model.index(battery, points)[-1]).max(axis=0) + 1e-100)
    slopes = model.log_odds(battery, points)[1]
    if model.fixed_mu is not None:
        slopes[0] += model.log_unit(battery, points[0])[1] * slopes[-1]
    slopes = slopes[model.free].T
    slopes /= np.maximum(np.linalg.norm(slopes, axis=2, keepdims=True), 1e-300)
    return bool(np.linalg.matrix_rank(slopes, tol=1e-8).max() == len(model.free))


def require_identified(model: Model, batteries: Iterable[Battery]) -> None:
    """Refuse a design in which no subject's pairs identify the model."""
    chances: set[float] = set()
    most_pairs, mixed = 0, False
    for battery in batteries:
        if identifies(model, battery):
            return
        mixed |= battery.mixed
        chances.update(battery.chances[1:-1])
        most_pairs = max(most_pairs, int((~battery.tied).sum()))
    names = [[*(item.name for item in model.parameters), "mu"][row] for row in model.free]
    if not chances:
        reason = "no lottery has any risk"
    elif "loss_aversion" in names and not mixed:
        reason = "no lottery mixes a gain with a loss. Fix loss_aversion at 1"
    elif len(chances) == 1 and any(item.name in names for item in model.weighting.parameters):
        reason = (
            f"the only chance of a better prize is {min(chances):.4g}, and one probability "
            "cannot show the shape of a weighting function. Set weighting to none"
        )
    elif most_pairs < len(names):
        reason = f"no subject answered more than {counted(most_pairs, 'distinct pair')}"
    else:
        reason = "their prizes and probabilities vary too little"
    raise DataError(f"These pairs cannot identify {listed(names)}: {reason}.")
