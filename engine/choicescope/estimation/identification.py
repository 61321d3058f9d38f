"""Whether a battery can tell a model's parameters apart, whatever the choices."""

from collections.abc import Iterable

import numpy as np

from choicescope.errors import DataError
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model
from choicescope.wording import counted, listed


def identifies(model: Model, battery: Battery) -> bool:
    """True if the parameters move the pairs' log-odds in independent directions."""
    size = len(model.parameters) + 1
    # With no risk, only the assumed shape of the noise would speak about risk aversion.
    if len(battery) < size or len(battery.chances) == 2:
        return False
    ends = model.to_search([(item.low, item.high) for item in model.parameters])
    # The rank is the same at almost every point, so two arbitrary ones settle it.
    points = np.vstack([ends @ [[0.4637, 0.5419], [0.5363, 0.4581]], np.zeros(2)])
    points[0] = np.minimum(points[0], model.utility.zero_limit - 0.1)
    slopes = model.log_odds(battery, points).T
    slopes /= np.maximum(np.linalg.norm(slopes, axis=2, keepdims=True), 1e-300)
    return bool(np.linalg.matrix_rank(slopes, tol=1e-8).max() == size)


def require_identified(model: Model, batteries: Iterable[Battery]) -> None:
    """Refuse a design in which no subject's pairs identify the model."""
    chances: set[float] = set()
    most_pairs = 0
    for battery in batteries:
        if identifies(model, battery):
            return
        chances.update(battery.chances[1:-1])
        most_pairs = max(most_pairs, int((~battery.tied).sum()))
    names = [*(item.name for item in model.parameters), "mu"]
    if not chances:
        reason = "no lottery has any risk"
    elif len(chances) < len(model.weighting.parameters):
        reason = (
            f"the only chance of a better prize is {min(chances):.4g}, and one probability "
            "cannot show the shape of a weighting function. Use expected utility"
        )
    elif most_pairs < len(names):
        reason = f"no subject answered more than {counted(most_pairs, 'distinct pair')}"
    else:
        reason = "their prizes and probabilities vary too little"
    raise DataError(f"These pairs cannot identify {listed(names)}: {reason}.")
