"""Which coefficients would change with the currency, because a parameter's unit follows another."""

from collections.abc import Iterator

from choicescope.analyses.pooled.fitting import Fitted


def moves_unit(fitted: Fitted, name: str) -> bool:
    """Whether that parameter's unit differs between subjects, as it follows the curvature."""
    model, first = fitted.model, fitted.model.parameters[0]
    if not first.free or len(fitted.design.terms(first.name)) == 1:
        return False
    if name == "mu":
        return model.noise.degree(model.utility)[1] != 0
    return any(item.name == name and item.per_money for item in model.parameters[1:])


def unit_cautions(columns: list[Fitted]) -> Iterator[tuple[str, str]]:
    """Each caution for the readers of a table, and advice for its author."""
    found: dict[tuple[str, str, str], list[str]] = {}
    for fitted in columns:
        for caution in _cautions(fitted) if fitted.shown else ():
            found.setdefault(caution, []).append(f"({fitted.number})")
    for (cause, effect, advice), numbers in found.items():
        place = f"in {', '.join(numbers)} " * (len(columns) > 1)
        yield f"{cause} So {place}the coefficients of {effect}.", advice


def _cautions(fitted: Fitted) -> Iterator[tuple[str, str, str]]:
    first, *others = fitted.model.parameters
    curvature = first.symbol
    in_money = [item.symbol for item in others if moves_unit(fitted, item.name)]
    for symbol in in_money:
        yield (
            f"The unit of {symbol} changes with {curvature}.",
            f"{curvature} and {symbol} depend on the currency",
            f"To avoid that, put covariates on {symbol} and not on {curvature}.",
        )
    if not moves_unit(fitted, "mu"):
        return
    cause = f"Fechner's μ is in units of utility, which change with {curvature}."
    in_logs = any((item.name, item.scale) == ("mu", "ln") for item in fitted.fit.equations)
    if in_logs and set(fitted.design.terms(first.name)) <= set(fitted.design.terms("mu")):
        yield (
            cause,
            "ln μ depend on the currency, and do not show who is noisier",
            "To see that, set Noise to contextual or certainty-equivalent.",
        )
    else:
        yield (
            cause,
            f"{curvature} depend on the currency, and partly measure noise",
            "Estimate μ in logs with the same covariates, or set Noise to contextual.",
        )
