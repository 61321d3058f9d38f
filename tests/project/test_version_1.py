"""If this fails, give the new field a default or add a migration. Do not remake the file."""

import json

from choicescope import open_project
from choicescope.analyses.declaration import first_selection
from project.make_version_1 import EXPECTED, FILE, describe


def test_it_opens_whole(tmp_path):
    project = open_project(FILE)
    assert not project.problems
    expected = json.loads(EXPECTED.read_text(encoding="utf-8"))
    for found in (describe(project), describe(open_project(project.save(tmp_path / "again")))):
        for name, item in found.items():
            if settings := item.get("settings"):  # later releases may have more
                item["settings"] = {key: settings[key] for key in expected[name]["settings"]}
        assert found == expected


def test_its_views_work_and_its_analyses_run():
    project = open_project(FILE)
    for item in (item for item in project.analyses if item.up_to_date):
        for view in item.entry.load().views:
            if view.offered(item.result):
                assert view.detail(item.data, item.result, first_selection(item.result)).figures
        assert project.run(item).tables
