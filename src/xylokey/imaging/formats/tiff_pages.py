"""Reads one TIFF page by its tiles or strips, in grey or RGB, with the file open only while it does."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from xylokey.errors import InputError
from xylokey.imaging.planes import Plane, Samples, reading

_WHITE_IS_ZERO, _GREY, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_JPEG = (6, 7, 33003, 33005, 34892)
_ALPHAS = (1, 2)
_BAND_PIXELS = 2**22
"""Strips are often one row high. They are read in bands of about this size."""


def page_plane(file: Path, series: Any, place: int) -> Plane:
    """The page at `place` in a tifffile series."""
    key = series.keyframe
    convert = _converter(key)
    # ImageJ describes only the first page of a long stack, and the rest follow it.
    page = series[0 if series.is_truncated else place]
    if page is None:
        raise InputError("pages are missing: it is cut short, or part of a set of files")
    skip = place * key.nbytes * series.is_truncated
    offsets, counts = np.array(page.dataoffsets, np.int64) + skip, np.array(page.databytecounts, np.int64)
    raw = key.is_final and not key.is_tiled and page.is_contiguous
    chunk, decode = _raw(file, key, int(offsets[0])) if raw else _segments(file, key, offsets, counts)

    def load(row: int, column: int) -> Samples:
        with reading(file):
            return convert(decode(row, column))

    samples = convert(np.zeros((1, 1, key.samplesperpixel), key.dtype)).shape[2]
    plane = Plane(key.imagewidth, key.imagelength, samples, chunk, load)
    if (offsets[0] + key.nbytes if raw else (offsets + counts).max()) > file.stat().st_size:
        raise InputError("the file is cut short: pixels are missing")
    return plane


_Decoder = tuple[tuple[int, int], Callable[[int, int], Samples]]


def _raw(file: Path, key: Any, offset: int) -> _Decoder:
    planes, _, height, width, samples = key.shaped
    stored = np.dtype(key.parent.byteorder + key.dtype.char)
    band = min(height, math.ceil(_BAND_PIXELS / width))

    def decode(row: int, column: int) -> Samples:
        count = min(band, height - row * band) * width * samples
        starts = (
            (plane * height + row * band) * width * samples * stored.itemsize for plane in range(planes)
        )
        parts = [np.fromfile(file, stored, count, offset=offset + start) for start in starts]
        return np.concatenate([part.reshape(-1, width, samples) for part in parts], axis=-1, dtype=key.dtype)

    return (band, width), decode


def _segments(file: Path, key: Any, offsets: Samples, counts: Samples) -> _Decoder:
    planes, _, height, width, samples = key.shaped
    tall, wide = (key.tilelength, key.tilewidth) if key.is_tiled else (min(key.rowsperstrip, height), width)
    down, across = math.ceil(height / tall), math.ceil(width / wide)
    together = 1 if key.is_tiled else min(down, max(1, _BAND_PIXELS // (tall * wide)))
    decode_segment = key.decode

    def decode(row: int, column: int) -> Samples:
        rows = range(row * together, min((row + 1) * together, down))
        # Scanners store no tile where they saw no tissue.
        blank = 255 if key.dtype == np.uint8 and key.photometric in (_GREY, _RGB, _YCBCR) else 0
        result = np.full((len(rows) * tall, wide, planes, samples), blank, key.dtype)
        with file.open("rb") as stream:
            for plane, step in np.ndindex(planes, len(rows)):
                index = (plane * down + rows[step]) * across + column
                if offsets[index] and counts[index]:
                    stream.seek(offsets[index])
                    data = stream.read(counts[index])
                    piece = decode_segment(data, index, jpegtables=key.jpegtables, jpegheader=key.jpegheader)
                    found = piece[0][0, :tall, :wide]
                    result[step * tall : step * tall + len(found), : found.shape[1], plane] = found
        return result.reshape(-1, wide, planes * samples)

    return (together * tall, wide), decode


def _converter(key: Any) -> Callable[[Samples], Samples]:
    kind = _RGB if key.photometric == _YCBCR and key.compression in _JPEG else int(key.photometric)
    if kind not in (_WHITE_IS_ZERO, _GREY, _RGB, _PALETTE, _CMYK) or key.dtype.kind not in "buif":
        raise InputError("its colours are stored in an unusual way. Export it as RGB or grey")
    has_alpha = bool(key.extrasamples) and key.extrasamples[0] in _ALPHAS
    count = 4 if kind == _CMYK else 3 if key.samplesperpixel - has_alpha >= 3 else 1
    top = 1.0 if key.dtype.kind == "f" else 2 ** int(np.max(key.bitspersample)) - 1
    palette = _palette(key.colormap) if kind == _PALETTE and key.colormap is not None else None

    def convert(stored: Samples) -> Samples:
        colours = stored[..., :count].astype(np.uint8) if stored.dtype == bool else stored[..., :count]
        if palette is not None:
            return np.asarray(palette[colours[..., 0]])
        if kind == _CMYK:
            ink = 1 - colours.astype(np.float32) / top
            colours = np.rint(ink[..., :3] * ink[..., 3:] * top).astype(stored.dtype)
        if kind == _WHITE_IS_ZERO:
            colours = top - colours
        if 1 <= top < 255 and colours.dtype == np.uint8:
            colours = colours * np.uint8(255 // top)
        return np.concatenate([colours, stored[..., count : count + 1]], axis=-1) if has_alpha else colours

    return convert


def _palette(colormap: Samples) -> Samples:
    """Colours by index: grey for the ramp with which ImageJ and Bio-Formats only tint a channel."""
    table = (colormap.T >> (8 if colormap.max() > 255 else 0)).astype(np.uint8)
    brightest = table.max(axis=1, keepdims=True)
    return brightest if np.array_equal(brightest[:, 0], np.arange(len(table))) else table
