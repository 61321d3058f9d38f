"""Recipes, source files and exclusions, as a project keeps them."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from choicescope.data.dataset import DataSet
from choicescope.data.exclusions import Exclusion, exclude
from choicescope.importing.formats import Pasted
from choicescope.importing.recipes import Recipe
from choicescope.importing.sources import Sources
from choicescope.project.errors import ProjectError
from choicescope.project.items import DataItem, SourceFile


def kept_with(recipe: Recipe, sources: Sources) -> dict[str, Any]:
    """The arguments of `Project.add_data` that record an import. It reads the files."""
    files = []
    for source in (*sources.choices, *sources.others.values()):
        if isinstance(source, Pasted):
            content = source.text.encode() if isinstance(source.text, str) else source.text
            files.append(SourceFile(source.name, content))
        elif isinstance(source, str | os.PathLike) and Path(source).is_file():
            files.append(SourceFile.read(Path(source)))
    return {"sources": tuple(dict.fromkeys(files)), "recipe": json.loads(recipe.to_text())}


def recipe_of(item: DataItem) -> Recipe:
    if item.recipe is None:
        raise ProjectError(f"{item.name} was not imported by a recipe.")
    return Recipe.from_text(json.dumps(item.recipe), f"The recipe of {item.name}")


def copies_of(item: DataItem) -> list[Pasted]:
    return [Pasted(source.content, source.name) for source in item.sources]


def exclusions_of(item: DataItem) -> list[Exclusion]:
    try:
        return [Exclusion(**rule) for rule in item.exclusions]
    except (TypeError, AttributeError):
        raise ProjectError(f"The exclusions of {item.name} are damaged.") from None


def excluding(whole: DataSet, rules: Sequence[Exclusion]) -> dict[str, Any]:
    """The arguments of `Project.change_data` that put these rules in force."""
    stored = [asdict(rule) for rule in rules]
    return {"data": exclude(whole, rules), "whole": whole, "exclusions": stored}
