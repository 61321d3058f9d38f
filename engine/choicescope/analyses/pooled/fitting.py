"""Fitting each choice model with each set of covariates: the columns of the table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from choicescope.analyses.pooled.restrictions import CONSTANT
from choicescope.analyses.pooled.terms import MOST_COEFFICIENTS, Design, Term, too_many
from choicescope.analyses.pooled.variables import Sample
from choicescope.analyses.welfare.inputs import check_prizes
from choicescope.arrays import Floats
from choicescope.data.pairs import canonical_pairs
from choicescope.errors import SettingsError
from choicescope.estimation.cells import Answers, Cells
from choicescope.estimation.equations import Equation, natural_scales
from choicescope.estimation.hills import Hills
from choicescope.estimation.identification import require_identified
from choicescope.estimation.pooled import PooledFit, fit_pooled
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.choosing import ModelSettings
from choicescope.preferences.model import Model


@dataclass(frozen=True, eq=False)
class Coefficient:
    """An equation without covariates is shown as its parameter, whatever its scale."""

    equation: Equation
    term: Term
    place: int

    @property
    def transformed(self) -> bool:
        return not self.alone and self.equation.scale != "linear"

    @property
    def alone(self) -> bool:
        return int(self.equation.design.shape[1]) == 1

    @property
    def parameter(self) -> str:
        return f"{self.equation.scale}_" * self.transformed + self.equation.name

    @property
    def name(self) -> str:
        """As a restriction names it."""
        return self.parameter + f"[{self.term.label}]" * (self.term.label != CONSTANT)


@dataclass(frozen=True, eq=False)
class Fitted:
    number: int
    words: str
    settings: ModelSettings
    model: Model
    battery: Battery
    answers: Answers
    design: Design
    fit: PooledFit

    @cached_property
    def coefficients(self) -> list[Coefficient]:
        pairs = [(x, term) for x in self.fit.equations for term in self.design.terms(x.name)]
        return [Coefficient(*pair, place) for place, pair in enumerate(pairs)]

    @property
    def has_covariates(self) -> bool:
        return len(self.coefficients) > len(self.fit.equations)

    @property
    def shown(self) -> bool:
        return self.fit.status in ("ok", "at_bound")

    @property
    def name(self) -> str:
        """Its words, led by the theory even where they leave that out."""
        short = ("eut", "rdu", "cpt", "crra", "cara", "tk", "ce")
        words = dict.fromkeys([self.settings.model, *self.words.split()])
        return " ".join(word.upper() if word in short else word for word in words)

    @property
    def title(self) -> str:
        """'(2) RDU contextual'."""
        return f"({self.number}) {self.name}"

    def label(self, name: str, transformed: bool = False) -> str:
        """'Noise μ', or 'Noise ln μ'."""
        label = ({item.name: item.label for item in self.model.parameters} | {"mu": "Noise μ"})[
            name
        ]
        words, _, symbol = label.rpartition(" ")
        scale = next(item.scale for item in self.fit.equations if item.name == name)
        return f"{words} {scale} {symbol}" if transformed else label

    def neutral(self, name: str) -> float | None:
        """What a parameter is tested against. No test is made at the end of a range."""
        item = next((item for item in self.model.parameters if item.name == name), None)
        if item is None or item.name == "tremble":
            return None
        value = item.neutral or 0.0
        return value if item.low < value < item.high else None

    def at_means(self, held: Mapping[str, float] | None = None) -> Floats:
        """[equation, coefficient]: contrasts for each equation at the covariates' means."""
        rows = np.zeros((len(self.fit.equations), len(self.coefficients)))
        for row, item in zip(rows, self.fit.equations, strict=True):
            places = [x.place for x in self.coefficients if x.equation is item]
            matrix = self.design.matrix(self.design.terms(item.name), held) if held else item.design
            row[places] = self.design.shares @ matrix
        return rows

    def groups(self) -> Iterator[tuple[str, str, dict[str, float]]]:
        """Each category of each covariate that the equations use, and how to hold it."""
        used = {name for item in self.coefficients for name in item.term.effect}
        for name, item in self.design.covariates.items():
            for place, level in enumerate(item.levels if name in used else ()):
                if place in self.design.values[name]:
                    yield name, level, {name: place}


def estimated_parameters(each: Mapping[str, ModelSettings]) -> list[str]:
    """Of all the models, with mu last."""
    found: dict[str, object] = {}
    for words, own in each.items():
        if not (scales := natural_scales(own.choice_model())):
            raise SettingsError(f"Every parameter of {words} is fixed, so none can be estimated.")
        found |= scales
    return sorted(found, key=lambda name: name == "mu")


def fit_all(
    sample: Sample, designs: list[Design], each: Mapping[str, ModelSettings], scale: str, job: Job
) -> list[Fitted]:
    """Whatever can be refused is refused before any model is fitted."""
    choices = sample.choices
    pairs, pair, swapped = canonical_pairs(choices.prizes, choices.probabilities)
    answers = Answers(pair, np.where(swapped, 1 - choices.right, choices.right))
    tasks = []
    for words, own in each.items():
        check_prizes(choices, own)
        model = own.choice_model()
        battery = model.battery(pairs, own.wealth)
        require_identified(model, [battery])
        # Covariates that were left out, or belong to other models, can make two columns alike.
        distinct: dict[tuple[tuple[Term, ...], ...], Design] = {}
        for design in designs:
            terms = tuple(tuple(design.terms(name)) for name in natural_scales(model))
            if (count := sum(map(len, terms))) > MOST_COEFFICIENTS:
                raise too_many(count)
            distinct.setdefault(terms, design)
        tasks += [(words, own, model, battery, design) for design in distinct.values()]

    models = {words: (model, battery) for words, _, model, battery, _ in tasks}
    profiles = [design.profile for design in designs]
    found = job.map(
        lambda own: Hills(*own, answers, job, profiles), [*models.values()], "Searching"
    )
    hills = dict(zip(models, found, strict=True))

    def fit(place: int) -> Fitted:
        words, own, model, battery, design = tasks[place]
        equations = [
            Equation(
                name, natural if scale == "logs" else "linear", design.matrix(design.terms(name))
            )
            for name, natural in natural_scales(model).items()
        ]
        cells = Cells(battery, answers, design.profile, job)
        pooled = fit_pooled(hills[words], cells, equations, sample.cluster)
        return Fitted(place + 1, words, own, model, battery, answers, design, pooled)

    return job.map(fit, range(len(tasks)), "Fitting")
