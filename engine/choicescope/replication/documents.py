"""A package's script and README. Users' text enters the one by `repr`, and the other escaped."""

import platform
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import jinja2

from choicescope.replication.staging import StagedAnalysis, StagedData
from choicescope.replication.survey import Sharing
from choicescope.reporting.citing import reference_line
from choicescope.reporting.journal import printable
from choicescope.wording import counted
from choicescope_resources import resource

LINE = 92
PROJECT = "project.choicescope"  # the same data and analyses, for those who have no Python


def script(
    data_sets: Sequence[StagedData],
    analyses: Sequence[StagedAnalysis],
    files: Mapping[str, Any],
) -> str:
    """`files` has the options of `write_result`."""
    steps = []
    for source in (*data_sets, None):
        own = [analysis for analysis in analyses if analysis.source is source]
        if source and own:
            steps.append("\n".join(_reading(source)))
        steps += ["\n".join(_running(analysis)) for analysis in own]
    options = f", formats={files['formats']!r}" * bool(files["formats"])
    options += ", stars=False" * (not files["stars"])
    return _render(
        "replicate.py.jinja", steps=steps, tables_only=files["tables_only"], options=options
    )


def readme(
    title: str,
    data_sets: Sequence[StagedData],
    analyses: Sequence[StagedAnalysis],
    sharing: Sharing,
    seconds: float,
) -> str:
    works = {x.key: x for each in analyses for x in each.outcome.result.methods.references}
    minutes = round(seconds / 60)
    return _render(
        "package-readme.md.jinja",
        title=title,
        project=PROJECT,
        data_sets=data_sets,
        analyses=analyses,
        sharing=sharing,
        versions=analyses[-1].outcome.versions,  # by then every library has been loaded
        system=f"{platform.system()} on {platform.machine()}",
        duration=f"about {counted(minutes, 'minute')}" if minutes else "under a minute",
        references=sorted(map(reference_line, works.values())),
    )


def markdown(text: str) -> str:
    """On one line, and with nothing that Markdown would read as markup."""
    text = " ".join(printable(text).split())
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]", r"\\\g<0>", text)


def _reading(source: StagedData) -> list[str]:
    name = f"name={source.own.name!r}"
    if source.imported:
        files = _call("", [f"HERE / {path!r}" for path in source.sources], "[]")
        lines = [
            f"files = {files}",
            _call("data = cs.import_data", ["files", f"HERE / {source.recipe!r}", name]),
        ]
    else:
        sheet = [f"sheet={source.sheet!r}"] * bool(source.sheet)
        kind = f"kind={source.own.data.kind!r}"
        lines = [_call("data = cs.read_data", [f"HERE / {source.tidy!r}", name, kind, *sheet])]
    rules = [
        f"cs.Exclusion({rule.column!r}, {rule.test!r}, {list(rule.values)!r}"
        + f", name={rule.name!r}" * bool(rule.name)
        + ")"
        for rule in source.shared.rules
    ]
    if rules:
        lines += [_call("rules = ", rules, "[]"), "data = cs.exclude(data, rules)"]
    return lines


def _running(analysis: StagedAnalysis) -> list[str]:
    inputs, verb = analysis.own.inputs, analysis.own.entry.load().run.__name__
    values = asdict(inputs.settings)
    changed = [
        f"{setting.name}={values[setting.name]!r}"
        for setting in inputs.settings.declared()
        if values[setting.name] != setting.default
    ]
    arguments = [*["data"] * bool(analysis.source), "settings", f"cs.Job(seed={inputs.seed})"]
    return [
        _call(f"settings = cs.{type(inputs.settings).__name__}", changed),
        _call(f"result = cs.{verb}", arguments),
        f"save(result, {analysis.folder!r})",
    ]


def _call(start: str, arguments: Sequence[str], brackets: str = "()") -> str:
    inside = ", ".join(arguments)
    if len(start) + len(inside) > LINE:
        inside = "\n" + "".join(f"    {argument},\n" for argument in arguments)
    return f"{start}{brackets[0]}{inside}{brackets[1]}"


def _render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["md"] = markdown
    source = resource("templates", template).read_text(encoding="utf-8")
    return environment.from_string(source).render(**values)
