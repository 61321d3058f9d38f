"""What the manual points to exists."""

import argparse
import re
from functools import cache
from urllib.parse import unquote

import pytest

import choicescope as cs
from choicescope import cli
from choicescope.analyses.catalogue import CATALOGUE, ENTRIES
from choicescope_desktop.manual import pages
from choicescope_desktop.manual.search import search
from manual.blocks import PAGES, PATHS, ROOT, inline

OTHERS_FLAGS = {"docs/architecture.md", "docs/building.md", "docs/performance.md"}
every_page = pytest.mark.parametrize("name", PAGES)


def targets(page):
    linked = [token.attrGet("href") or token.attrGet("src") for token in inline(page)]
    return [unquote(each) for each in [*linked, *page.references.values()] if each]


def code(page):
    return [token.content for token in inline(page) if token.type == "code_inline"]


@cache
def flags():
    found = set()
    for name in CATALOGUE:
        actions = cli._parser(name)._actions
        commands = next(x for x in actions if isinstance(x, argparse._SubParsersAction))
        actions += [action for each in commands.choices.values() for action in each._actions]
        found |= {flag for action in actions for flag in action.option_strings}
    return found


@every_page
def test_links_anchors_and_pictures_exist(name):
    broken = []
    for target in targets(PAGES[name]):
        if not target.startswith("https://"):
            file, _, anchor = target.partition("#")
            path = (PATHS[name].parent / file).resolve() if file else PATHS[name]
            page = PAGES.get(path.relative_to(ROOT).as_posix())
            places = [section.place for section in page.sections] if page else []
            shipped = path.is_relative_to(PATHS[name].parent)
            if not (
                path.is_file() and shipped and (not anchor or f"{path.name}#{anchor}" in places)
            ):
                broken.append(target)
    assert broken == []


def test_the_contents_list_every_page_once():
    listed = [place for links in pages.contents().values() for _, place in links]
    assert sorted([*listed, pages.CONTENTS]) == sorted(pages.names())


def test_every_picture_is_used_and_small():
    used = {target.split("/")[-1] for page in PAGES.values() for target in targets(page)}
    for path in (ROOT / "docs" / "images").iterdir():
        assert path.name in used and path.stat().st_size < 150_000, path


@every_page
def test_help_can_show_it(name):
    assert PAGES[name].tokens[0].tag == "h1"
    prose = " ".join(token.content for token in inline(PAGES[name]) if token.type == "text")
    assert not re.findall(r"\$\$|\$[\\\w]\S*[\\_^{]\S*\$|\|\s*---", prose), "TeX, or a broken table"
    tags = [token.content for token in inline(PAGES[name]) if token.type == "html_inline"]
    assert [tag for tag in tags if not re.fullmatch(r"</?(sub|sup|br)>", tag)] == []


@pytest.mark.parametrize("name", sorted(PAGES.keys() - OTHERS_FLAGS))
def test_documented_flags_exist(name):
    ours = [text for text in code(PAGES[name]) if text.startswith(("--", "choicescope "))]
    assert set(re.findall(r"--[a-z][\w-]*", " ".join(ours))) <= flags()


@every_page
def test_documented_library_names_exist(name):
    named = re.findall(r"(?<![\w./-])cs\.(\w+)", " ".join(code(PAGES[name])))
    assert set(named) <= set(cs.__all__)


@every_page
def test_documented_scripts_exist(name):
    named = re.findall(r"\b(?:tests|packaging)/[\w/-]+\.\w+", PATHS[name].read_text("utf-8"))
    named = named if name != "docs/architecture.md" else []  # it tells of files to be written
    if name == "docs/validation.md":
        named += [
            f"tests/benchmarks/{x}" for x in re.findall(r"\w+\.py", " ".join(code(PAGES[name])))
        ]
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_library_page_has_a_call_for_every_analysis():
    named = " ".join(code(PAGES["docs/library.md"])).replace("(", " ").split()
    for entry in ENTRIES:
        analysis = entry.load()
        assert {f"cs.{analysis.run.__name__}", analysis.settings.__name__} <= set(named)


def test_anchors_are_githubs():
    text = "# Size, power & `hc3`\n## The paper's α\n## Same\n## Same\n## 1. Files"
    assert [section.place for section in pages.parse("a.md", text).sections] == [
        "a.md#size-power--hc3",
        "a.md#the-papers-α",
        "a.md#same",
        "a.md#same-1",
        "a.md#1-files",
    ]


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("qualtrics", "import-examples.md#qualtrics"),
        ("ZERO prize", "models.md#zero-prizes"),
        ("z-tree", "import-examples.md#z-tree"),
        ("--across-odds", "consistency.md#consistency-of-choices"),
        ("houtman", "consistency.md#houtman-maks"),
    ],
)
def test_search_puts_the_subject_near_the_top(query, place):
    assert place in [hit.place for hit in search(query)[:2]]


def test_a_snippet_shows_the_words_and_a_query_stays_text():
    assert "<b>Gatekeeper</b> has met" in search("gatekeeper")[0].snippet
    assert search("gatekeeper zzzz") == search("  ") == search("<b>(*\\") == []
    assert all("<b>&gt;</b>" in hit.snippet for hit in search("> file")[:1])
