"""Menus of many alternatives: one subject's choices, and Figures 1 to 3 for one of their menus."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.analyses.welfare.alpha_view import costs_at
from choicescope.analyses.welfare.findings import marked, money
from choicescope.analyses.welfare.inputs import MenuChoices, offers_of
from choicescope.arrays import Bools, Floats
from choicescope.estimation.multinomial import Multinomial
from choicescope.results import Column, Finding, Page, Result, Selection, Table
from choicescope.results.figures import INK, MUTED, Axis, Bars, Figure, Line, Panel, Points, Rule
from choicescope.welfare.costs import TIE
from choicescope.wording import counted

# What tells a menu's alternatives apart, by the kind of data.
POSITIONS = {"budgets": "Share spent on payout 2", "discrete": "Place in the menu"}


@dataclass(frozen=True, eq=False)
class Menu:
    """One choice, with the alternatives in the data's order."""

    row: int
    position: Floats
    chosen: int
    equivalents: Floats
    chances: Floats
    noisier: Floats  # the chances with twice the noise

    def within(self, epsilon: float) -> Bools:
        best = self.equivalents.max()
        return np.asarray(self.equivalents >= best - epsilon - TIE * abs(best))


def _menus(choices: MenuChoices, result: Result, place: int) -> list[Menu]:
    settings, point = result.settings, result.arrays["point"][:, [place, place]]
    model, offers = settings.choice_model(), offers_of(choices, settings, place)
    battery = model.battery(offers.groups(choices.subject[offers.rows])[0].pairs, settings.wealth)
    point[-1, 1] -= np.log(2)
    rule = Multinomial(battery)
    values = np.vstack(
        [
            model.certainty_equivalents(battery, point).T[:1],
            rule.chances(model.odds(battery, point)).T,
        ]
    )
    found = []
    for row, menu, chosen, mirrored in zip(
        offers.rows, offers.menu, offers.chosen, offers.mirrored, strict=True
    ):
        size = rule.sizes[menu]
        own = values[:, rule.starts[menu] :][:, :size][:, :: -1 if mirrored else 1]
        taken = size - 1 - chosen if mirrored else chosen
        position = np.linspace(0, 1, size) if choices.kind == "budgets" else np.arange(size) + 1.0
        found.append(Menu(choices.row_number[row], position, taken, *own))
    return found


def menu_choices(choices: MenuChoices, result: Result, place: int) -> tuple[Table, Panel]:
    """A subject's choices against the fit, for their page."""
    frame = pd.DataFrame(
        {
            "choice": number,
            "row": menu.row,
            "chosen": menu.position[menu.chosen],
            "best": menu.position[menu.equivalents.argmax()],
            "shortfall": menu.equivalents.max() - menu.equivalents[menu.chosen],
            "stake": np.ptp(menu.equivalents),
        }
        for number, menu in enumerate(_menus(choices, result, place), start=1)
    )
    label = POSITIONS[choices.kind].lower()
    columns = {name: Column(name.capitalize()) for name in frame.columns}
    columns |= {
        name: Column(name.capitalize(), result.settings.currency) for name in ("shortfall", "stake")
    }
    note = f"Chosen and best are the {label}; the rest are certainty equivalents."
    tips = tuple(f"Choice {row.choice}, row {row.row}" for row in frame.itertuples())
    ends = np.quantile(frame[["chosen", "best"]], [0, 1])
    marks = (
        Line(ends, ends, dashed=True, width=1, colour=MUTED),
        Points(frame["best"].to_numpy(), frame["chosen"].to_numpy(), tips=tips),
    )
    panel = Panel("Choices against the fit", Axis(f"Best {label}"), Axis("Chosen"), marks)
    return Table("choices", "Their choices", frame, columns, (note,)), panel


def menu_detail(choices: MenuChoices, result: Result, selection: Selection) -> Page:
    settings, subject, alpha = result.settings, selection["subject"], selection["alpha"]
    place, number = choices.subjects.index(subject), int(selection["choice"])
    epsilon = costs_at(result, alpha)["epsilon"][place]
    menus = [] if np.isnan(epsilon) else _menus(choices, result, place)
    if number > len(menus):
        text = f"Subject {subject} has {counted(len(menus), 'fitted choice')}."
        return Page(findings=(Finding(text, doubt=True),))

    menu, x = menus[number - 1], Axis(POSITIONS[choices.kind])
    inside, wider, best = menu.within(epsilon), menu.within(2 * epsilon), menu.equivalents.max()
    half = np.ptp(menu.position[:2]) / 2 or 0.5
    edges, taken = np.append(menu.position - half, menu.position[-1] + half), [menu.chosen]
    region = (
        Line(menu.position, menu.equivalents, colour=MUTED),
        Points(menu.position[inside], menu.equivalents[inside], size=4, label="Optimal region"),
        Rule("y", best - epsilon, colour=INK, label="Best less ε"),
        Points(menu.position[taken], menu.equivalents[taken], size=9, colour=3, label="Chosen"),
    )
    by_epsilon = (
        Bars(edges, menu.chances * inside, label=f"Within ε: {menu.chances[inside].sum():.0%}"),
        Bars(
            edges,
            menu.chances * (wider & ~inside),
            colour=1,
            label=f"Within 2ε: {menu.chances[wider].sum():.0%}",
        ),
        Line(menu.position, menu.chances, colour=INK, width=1),
    )
    by_noise = (
        Bars(
            edges,
            menu.noisier * inside,
            colour=1,
            label=f"Within ε: {menu.noisier[inside].sum():.0%}",
        ),
        Line(menu.position, menu.chances, colour=INK, width=1, label="Fitted noise"),
        Line(menu.position, menu.noisier, colour=1, label="Twice the noise"),
    )
    chance = Axis("Chance of being chosen")
    panels = (
        Panel("The optimal region", x, Axis(settings.in_money("Certainty equivalent")), region),
        Panel("Allowing more", x, chance, by_epsilon),
        Panel("With more noise", x, chance, by_noise),
    )
    text = (
        f"At α = {alpha:g}, subject {subject} is allowed a loss ε of {money(epsilon, settings)}. "
        f"In this menu (row {menu.row}) that admits {inside.sum():,} of {len(inside):,} "
        f"alternatives, with {menu.chances[inside].sum():.0%} of the fitted probability. Their "
        f"own choice is {'inside' if inside[menu.chosen] else 'outside'} that region."
    )
    title = marked(f"Subject {subject}, choice {number}", choices)
    caption = "In the optimal region, certainty equivalents are within ε of the best."
    return Page(findings=(Finding(text),), figures=(Figure("menu", title, panels, caption),))
