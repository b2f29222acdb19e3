"""Fixtures for every test folder. Those that last the session are read-only: copy them to change them."""

import shutil
from dataclasses import dataclass

import pytest
from hypothesis import settings
from PIL import Image

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

UM_PER_PX = 2.0
FIELD_PX = (640, 480)


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    """No test reads or writes the user's profiles or cache."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XYLOKEY_PROFILES", str(home / "profiles.json"))
        patch.setenv("XYLOKEY_CACHE", str(home / "cache"))
        yield


@pytest.fixture(scope="session")
def wood():
    """Diffuse-porous, with medium vessels in aliform parenchyma and rays one to three cells wide."""
    from xylokey.simulation import described_wood

    return described_wood({2, 5, 42, 47, 69, 80, 81, 97, 104, 115}, seed=1)


@pytest.fixture(scope="session")
def scenes(wood):
    """A flawless scene of each measured plane, with its truth."""
    from xylokey.simulation import simulate

    return {
        section: simulate(wood, section, size=FIELD_PX, um_per_px=UM_PER_PX, seed=1, flaws=False)
        for section in ("cross", "tangential")
    }


@pytest.fixture(scope="session")
def specimen(scenes, tmp_path_factory):
    """A folder of `cross.png` and `tangential.png`, at 2 µm/px, which the files do not state."""
    folder = tmp_path_factory.mktemp("specimen")
    for section, scene in scenes.items():
        Image.fromarray(scene.image).save(folder / f"{section}.png", compress_level=1)
    return folder


@pytest.fixture(scope="session")
def identified(specimen, tmp_path_factory):
    """The specimen's `Result`, written to its `folder` with the originals."""
    import xylokey

    return xylokey.identify(
        specimen,
        um_per_px=UM_PER_PX,
        declared="sapele",
        case_number="2027/14",
        exhibit="B3",
        examiner="Nguyễn Dvořák",
        keep_originals=True,
        out=tmp_path_factory.mktemp("identified"),
    )


@pytest.fixture
def result_folder(identified, tmp_path):
    """A copy of that folder, free to change."""
    return shutil.copytree(identified.folder, tmp_path / "result")


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    @property
    def refusal(self):
        """The one line that bad input must end in."""
        assert self.status == 2
        (line,) = [line for line in self.err.splitlines() if not line.endswith("...")]
        return line


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs `xylokey` with the given words, in this process, with `tmp_path` as the working folder."""
    from xylokey.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main([str(word) for word in words])
        return Outcome(status, *capsys.readouterr())

    return run
