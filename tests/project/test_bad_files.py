import errno
import io
import os
import random
from pathlib import Path

import numpy as np
import pytest

from choicescope import open_project
from choicescope.errors import OutputError
from choicescope.project import ProjectError, WouldOverwrite, archive, layout
from project.samples import assert_same, edit_json, rewrite

RESULT = "results/1/result.json"


def refusal(path):
    before = path.read_bytes()
    with pytest.raises(ProjectError, match=r"pilot\.choicescope cannot be opened") as caught:
        open_project(path)
    assert path.read_bytes() == before
    return str(caught.value)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda content: b"", "empty"),
        (lambda content: content[:-30], "cut off"),
        (lambda content: content[:2000], "cut off"),
        (lambda content: b"subject,choice\n", "not a Choicescope project"),
    ],
)
def test_a_file_that_is_no_whole_zip(path, spoil, words):
    path.write_bytes(spoil(path.read_bytes()))
    assert words in refusal(path)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda members: members.pop("project.json"), "not a Choicescope project"),
        (lambda members: members.pop("data/1/2.npy"), "data/1/2.npy"),
        (lambda members: members.update({"data/1/data.json": b"[" * 100_000}), "damaged"),
        (lambda members: members.update({"../outside": b""}), "unsafe"),
        (lambda members: members.update({"C:/outside": b""}), "unsafe"),
    ],
)
def test_wrong_members(path, change, words):
    rewrite(path, change)
    assert words in refusal(path)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda index: index.update(format_version=99, written_by="9.1"), "newer Choicescope (9.1"),
        (lambda index: index["analyses"][0].update(analysis="tarot"), "know the analysis 'tarot'"),
        (lambda index: index["analyses"][0]["settings"].update(luck=1), "know the setting 'luck'"),
        (lambda index: index["analyses"][0]["settings"].update(bootstrap=-1), "must be from 0"),
        (lambda index: index["analyses"][0].update(data_set=4), "damaged"),
        (lambda index: index["analyses"][0].update(seed="one"), "seed is of the wrong type"),
    ],
)
def test_an_index_that_cannot_be_followed(path, change, words):
    edit_json(path, change)
    assert words in refusal(path)


def test_only_listed_classes_are_made_and_nothing_is_unpickled(path):
    whole = path.read_bytes()
    edit_json(path, lambda data: data.update(type="pathlib.Path"), "data/1/data.json")
    assert "does not know the kind of content 'pathlib.Path'" in refusal(path)
    path.write_bytes(whole)
    np.save(pickled := io.BytesIO(), np.array([None]), allow_pickle=True)
    rewrite(path, lambda members: members.update({"data/1/1.npy": pickled.getvalue()}))
    assert "allow_pickle=False" in refusal(path)


def test_the_limit_on_size_holds_for_opening_and_saving(project, path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 5_000)
    assert "too large" in refusal(path)
    with pytest.raises(OutputError, match="too large"):
        project.save()


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "none.choicescope", tmp_path):
        with pytest.raises(ProjectError, match="cannot be opened"):
            open_project(path)


def test_a_damaged_result_leaves_the_data_and_settings(project, path):
    rewrite(path, lambda members: members.update({"results/1/2.npy": b"?"}))
    opened = open_project(path)
    assert "Welfare costs of noise is damaged" in opened.problems[0]
    assert opened.analyses[0].outcome is None
    assert_same(project.analyses[0].result.tables, opened.run(opened.analyses[0]).tables)


def test_no_changed_byte_gives_a_wrong_project(project, path):
    whole, outcomes = path.read_bytes(), set()
    for place in random.Random(1).sample(range(len(whole)), 60):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            opened = open_project(path)
        except ProjectError:
            outcomes.add("refused")
            continue
        assert_same(project.data_sets, opened.data_sets)
        if opened.problems:
            outcomes.add("without its result")
        else:
            assert_same(project.analyses, opened.analyses)
    assert outcomes == {"refused", "without its result"}


def test_fields_that_a_file_lacks_take_their_defaults(path):
    edit_json(path, lambda index: index["analyses"][0]["settings"].pop("wealth"))
    edit_json(path, lambda stored: stored["result"]["fields"].pop("controls"), RESULT)
    (item,) = open_project(path).analyses
    assert item.up_to_date and item.result.controls == {}


def test_migrations_reach_every_json_member_of_older_files_only(path, monkeypatch):
    seen = []
    monkeypatch.setattr(layout, "MIGRATIONS", [lambda name, old: seen.append(name) or old])
    open_project(open_project(path).save())
    assert seen == ["project.json", "data/1/data.json", RESULT]


def test_another_file_or_a_changed_one_is_not_replaced_unasked(project, path):
    other = open_project(path)
    os.utime(path, (0, 0))
    other.rename(other.analyses[0], "Theirs")
    theirs = other.save().read_bytes()
    with pytest.raises(WouldOverwrite, match="changed by someone else"):
        project.save()
    project.save(path.with_name("mine"))
    with pytest.raises(WouldOverwrite, match="already exists"):
        project.save(path)
    assert path.read_bytes() == theirs
    assert project.save(path, overwrite=True).read_bytes() != theirs
    assert project.save(path.with_name("pilot.csv")).name == "pilot.csv.choicescope"


@pytest.mark.parametrize(
    ("owner", "call", "code"),
    [
        (os, "fsync", errno.ENOSPC),
        (archive.Writer, "writestr", errno.ENOSPC),
        (Path, "open", errno.EROFS),
        (Path, "replace", errno.EACCES),  # as Windows refuses a file that a program holds
    ],
)
def test_a_failed_save_leaves_the_old_file_whole(project, path, monkeypatch, owner, call, code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    before = path.read_bytes()
    project.remove(project.analyses[0])
    with monkeypatch.context() as patch, pytest.raises(OutputError, match=os.strerror(code)):
        patch.setattr(owner, call, fail)
        project.save()
    assert path.read_bytes() == before and project.modified
    assert {file.name for file in path.parent.iterdir()} == {"pilot.csv", path.name}


def test_a_read_only_file_is_not_replaced(project, path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # modes do not bind an administrator
    with pytest.raises(OutputError, match="read-only"):
        project.save(overwrite=True)


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_saving_keeps_a_link_and_a_files_privacy(path):
    path.chmod(0o600)
    (link := path.with_name("link.choicescope")).symlink_to(path)
    open_project(link).save(link)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o600


def test_a_result_too_large_for_memory_is_not_taken_for_damaged(path, monkeypatch):
    monkeypatch.setattr(layout, "check_result", lambda result: bytes(2**62))
    assert "not enough memory" in refusal(path)
