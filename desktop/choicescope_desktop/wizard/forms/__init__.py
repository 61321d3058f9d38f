"""The fourth page: the questions of each task."""

from choicescope.importing.recipes import Recipe
from choicescope.importing.values import Switch
from choicescope_desktop.wizard.columns import Form
from choicescope_desktop.wizard.forms.budgets import Budgets
from choicescope_desktop.wizard.forms.lotteries import Pairs, SwitchPoints
from choicescope_desktop.wizard.forms.menus import Line, Pick

FORMS: dict[str, type[Form]] = {
    "pairs": Pairs,
    "switch": SwitchPoints,
    "budgets": Budgets,
    "pick": Pick,
    "line": Line,
}


def task_of(recipe: Recipe) -> str:
    if isinstance(recipe.columns.get("choice"), Switch):
        return "switch"
    return next((task for task, form in FORMS.items() if form.kind == recipe.kind), "pairs")
