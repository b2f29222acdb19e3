import pytest

from xylokey.imaging import open_image, overview


@pytest.fixture(scope="session")
def section(scenes):
    """A small RGB micrograph."""
    return scenes["cross"].image[:240, :320].copy()


@pytest.fixture(scope="session")
def shown():
    """The pixels of a file's only scene."""

    def read(file):
        (micrograph,) = open_image(file)
        return overview(micrograph.pixels, 10_000)

    return read
