"""A kill or a full disk leaves the old result or the new one."""

import errno
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from xylokey import InputError
from xylokey.case import Case, CaseFolder, Identifiers, TextEdit

OLD = {"result.json": "old", "report.html": "old", "overlays/01.jpg": "old", "overlays/02.jpg": "old"}
NEW = {"result.json": "new", "report.html": "new", "overlays/01.jpg": "new", "tables/rays.csv": "new"}
DISK_EVENTS = {"open", "os.mkdir", "os.remove", "os.rename", "os.rmdir"}


def save(path, files):
    def render(draft):
        for name, text in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text)

    case = Case(identifiers=Identifiers(exhibit=files["result.json"]))
    CaseFolder(path).save(case, {}, render, corrections=0, carry={}, overwrite=True)


def contents(path):
    return {name: (path / name).read_text() for name in OLD | NEW if (path / name).exists()}


def die_at_each_step(root):
    """Runs in a process of its own. Each child is killed just before one more operation on the disk."""
    for step in count():
        save(path := root / str(step), OLD)
        CaseFolder(path).correct(TextEdit(field="reviewer", value="R"), "E", after=0)
        if not os.fork():
            steps = count()

            def kill(event, _, steps=steps, step=step):
                if event in DISK_EVENTS and next(steps) == step:
                    os.kill(os.getpid(), 9)

            sys.addaudithook(kill)
            save(path, NEW)
            os._exit(0)
        if not os.WIFSIGNALED(os.wait()[1]):
            return


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_step_leaves_the_old_result_or_the_new(tmp_path):
    subprocess.run([sys.executable, __file__, tmp_path], check=True)
    outcomes = []
    for path in tmp_path.iterdir():
        if (path / "result.json").exists():
            assert contents(path) in (OLD, NEW)
        folder = CaseFolder(path)
        outcomes.append(folder.case().identifiers.exhibit)
        assert contents(path) == {"old": OLD, "new": NEW}[outcomes[-1]]
        assert folder.alterations() == []
        assert len(folder.corrections()) == 1
    assert outcomes.count("old") > 10 and outcomes.count("new") > 5


@pytest.mark.parametrize(("owner", "name"), [(Path, "open"), (Path, "mkdir"), (os, "fsync")])
def test_a_full_disk_at_any_write_leaves_the_old_result_or_the_new(tmp_path, monkeypatch, owner, name):
    real = getattr(owner, name)
    for step in count():
        save(path := tmp_path / str(step), OLD)
        calls = count()

        def full(*arguments, calls=calls, step=step, **options):
            if next(calls) >= step:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*arguments, **options)

        with monkeypatch.context() as patch:
            patch.setattr(owner, name, full)
            try:
                save(path, NEW)
                break
            except InputError as error:
                assert "No space left" in str(error)
        assert CaseFolder(path).case().identifiers.exhibit == contents(path)["result.json"]
        assert contents(path) in (OLD, NEW)
        assert CaseFolder(path).alterations() == []
        assert not (path / ".draft").exists()
    assert step > 2 and contents(path) == NEW


def test_a_first_write_that_fails_leaves_the_folder_free(tmp_path):
    def render(draft):
        (draft / "result.json").write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        CaseFolder(tmp_path).save(Case(), {}, render, corrections=0, carry={}, overwrite=False)
    CaseFolder(tmp_path).check_free([], overwrite=False)
    assert not (tmp_path / "result.json").exists()


def test_files_of_the_user_survive_a_new_result(tmp_path):
    save(tmp_path, OLD)
    notes = [tmp_path / "notes.txt", tmp_path / "overlays" / "marked.jpg"]
    for file in notes:
        file.write_text("mine")
    save(tmp_path, NEW)
    assert [file.read_text() for file in notes] == ["mine", "mine"]
    assert CaseFolder(tmp_path).alterations() == []


def test_a_record_cannot_name_a_file_outside_its_folder(tmp_path):
    save(path := tmp_path / "result", OLD)
    (outside := tmp_path / "thesis.txt").write_text("mine")
    with (path / "record/SHA256SUMS").open("a") as sums:
        sums.write(f"{'0' * 64}  ../thesis.txt\n")
    save(path, NEW)
    assert outside.read_text() == "mine"
    assert contents(path) == NEW


if __name__ == "__main__":
    die_at_each_step(Path(sys.argv[1]))
