import numpy as np
import pytest
import tifffile
from PIL import Image

from xylokey.errors import InputError
from xylokey.imaging import Entry, Profile, open_image


def scale(file):
    found = open_image(file)[0].metadata_scale
    return found and found.um_per_px


@pytest.mark.parametrize("suffix", ["tif", "png", "jpg", "bmp"])
@pytest.mark.parametrize("dpi", [72, 96, 150, 300, 600, 1200])
def test_screen_and_print_settings_are_no_calibration(section, tmp_path, suffix, dpi):
    Image.fromarray(section).save(file := tmp_path / f"a.{suffix}", dpi=(dpi, dpi))
    assert scale(file) is None


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ({"PhysicalSizeX": 500, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 0.5}, 0.5),
        ({"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}, 0.25),
        ({"PhysicalSizeX": 1, "PhysicalSizeXUnit": "pixel"}, None),
        ({}, None),
    ],
)
def test_ome(section, tmp_path, size, expected):
    tifffile.imwrite(file := tmp_path / "a.ome.tif", section, metadata=size)
    assert scale(file) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("unit", "um"), [("micron", 1), ("microns", 1), ("um", 1), ("\\u00B5m", 1), ("mm", 1e3), ("cm", 1e4)]
)
def test_imagej_units(section, tmp_path, unit, um):
    file = tmp_path / "a.tif"
    tifffile.imwrite(file, section, imagej=True, resolution=(um / 0.8,) * 2, metadata={"unit": unit})
    assert scale(file) == pytest.approx(0.8)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_imagej_with_a_plain_micro_sign(section, tmp_path, encoding):
    file, text = tmp_path / "a.tif", "ImageJ=1.54f\nunit=µm\n".encode(encoding)
    tifffile.imwrite(file, section, description=text, metadata=None, resolution=(2, 2), resolutionunit=1)
    assert scale(file) == 0.5


def test_resolution_as_a_fraction(section, tmp_path):
    tifffile.imwrite(file := tmp_path / "a.tif", section, resolution=((102400, 3),) * 2, resolutionunit=3)
    assert scale(file) == pytest.approx(0.293, abs=1e-3)


def test_olympus_tag_wins_over_its_dpi(section, tmp_path):
    import struct

    file, at = tmp_path / "a.tif", 2_000_000
    header = struct.pack("<4s6xhhhhh6x32sh", b"SIS0", 0, 12, 1, 1, 120, b"a", 1) + struct.pack(
        "<hhI", 1, 1, at
    )
    tag = (33560, "B", len(header), header, True)
    tifffile.imwrite(file, section, resolution=(72, 72), resolutionunit=2, extratags=[tag], metadata=None)
    calibration = struct.pack("<10xhdd8xd2x34s32s", -6, 0.345, 0.345, 10.0, b"", b"")
    file.write_bytes(file.read_bytes().ljust(at, b"\0") + calibration.ljust(200, b"\0"))
    assert scale(file) == pytest.approx(0.345)


def test_aperio(section, tmp_path):
    text = "Aperio Image Library v12\r\n320x240 (256x256) RAW|AppMag = 20|MPP = 0.4990"
    tifffile.imwrite(file := tmp_path / "a.svs", section, tile=(256, 256), description=text, metadata=None)
    assert scale(file) == 0.499


def test_pixels_that_are_not_square_are_refused(section, tmp_path):
    tifffile.imwrite(file := tmp_path / "a.tif", section, resolution=(1e4, 2e4), resolutionunit=3)
    with pytest.raises(InputError, match=r"a\.tif: its pixels are not square \(1 by 0.5"):
        open_image(file)


def test_pages_from_several_objectives_keep_their_own_scales(section, tmp_path):
    with tifffile.TiffWriter(file := tmp_path / "a.tif") as tiff:
        for turn, um in enumerate((2, 1, 0.5)):
            tiff.write(
                np.roll(section, 50 * turn, 0), resolution=(1e4 / um,) * 2, resolutionunit=3, metadata=None
            )
    assert [each.metadata_scale.um_per_px for each in open_image(file)] == [2, 1, 0.5]


def test_sources_come_in_order_of_precedence(section, tmp_path):
    tifffile.imwrite(file := tmp_path / "a.tif", section, resolution=(2500, 2500), resolutionunit=3)
    (micrograph,) = open_image(Entry("a.tif", file, um_per_px=2))
    offered = micrograph.scales(1, Profile("10x", 3, "2027-01-04"))
    assert {each.um_per_px: each.source for each in offered} == {
        1: "typed",
        2: "table",
        3: "profile",
        4: "metadata",
    }
    assert [each.um_per_px for each in offered] == [1, 2, 3, 4]


@pytest.mark.parametrize("typed", [0, -1, float("nan"), float("inf"), 5000])
def test_an_impossible_typed_scale_is_refused(specimen, typed):
    with pytest.raises(InputError, match="is no scale"):
        open_image(specimen / "cross.png")[0].scales(typed)
