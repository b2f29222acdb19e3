"""The CSV tables: every object, every summary, the features, and the evidence for each candidate."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from xylokey.anatomy import MEASURES, summarise
from xylokey.anatomy.records import Table
from xylokey.pipeline import Result
from xylokey.tables import write_table
from xylokey.taxa import CODES

DECIMALS = 4


def write_tables(result: Result, folder: Path) -> None:
    folder.mkdir()
    for name, table in vars(result.pooled).items():
        _write_objects(result, table, folder / f"{name}.csv")
    columns = ["image", "path", "quantity", "unit", "n", "mean", "sd", "minimum", "maximum"]
    write_table(folder / "measurements.csv", columns, _summaries(result))
    write_table(
        folder / "features.csv",
        ["code", "name", "state", "probability", "source", "basis"],
        [
            (
                code,
                CODES[code].name,
                f.state,
                _rounded(f.probability),
                f.source,
                str(f.figure or f.reason or ""),
            )
            for code, f in result.features.items()
        ],
    )
    if result.identification:
        write_table(
            folder / "evidence.csv",
            ["taxon", "probability", "feature", "observed", "expected", "source", "log_likelihood_ratio"],
            [
                (
                    c.taxon,
                    _rounded(c.probability),
                    e.label,
                    e.observed,
                    e.expected,
                    e.source,
                    _rounded(e.weight),
                )
                for c in result.identification.candidates
                for e in c.evidence
            ],
        )


def _write_objects(result: Result, table: Table, file: Path) -> None:
    columns = table.columns()
    ids = np.array(result.used_ids, int)[columns.pop("image")]
    leading = {
        "image": ids,
        "path": np.array([image.micrograph.path for image in result.images], object)[ids - 1],
    }
    if "outline" in columns:
        # annotations.json numbers the outlines of all images in one run, from 1.
        before = np.cumsum([0, *(len(image.outlines) for image in result.images)])
        leading["annotation"] = before[ids - 1] + columns.pop("outline") + 1
    cells = [c.round(DECIMALS) if c.dtype.kind == "f" and n != "um_per_px" else c for n, c in columns.items()]
    rows = zip(*(column.tolist() for column in (*leading.values(), *cells)), strict=True)
    write_table(file, [*leading, *columns], rows)


def _summaries(result: Result) -> Iterator[list[object]]:
    scopes = [("specimen", "", result.measurements)] + [
        (str(number), image.micrograph.path, summarise(image.measurements))
        for number, image in enumerate(result.images, 1)
        if image.used and image.measurements
    ]
    for scope, path, summaries in scopes:
        for key, summary in summaries.items():
            if summary:
                figures = summary.mean, summary.sd, summary.minimum, summary.maximum
                yield [scope, path, key, MEASURES[key].unit, summary.n, *map(_rounded, figures)]


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, DECIMALS)
