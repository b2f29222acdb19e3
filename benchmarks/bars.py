"""Looks for burnt-in scale bars on real images, with and without one. Needs the extra ocr.

python benchmarks/bars.py [development|scoring]
"""

import sys
from collections import Counter

import real

from xylokey.imaging import open_image
from xylokey.imaging.bar_labels import bar_scale
from xylokey.imaging.bars import find_bars


def images():
    for table in (*(real.DATA / "sections").glob("*.csv"), real.DATA / "kyoto" / "collection.csv"):
        for row in real.rows(table):
            yield table.parent / row["path"], row.get("scale_bar", ""), float(row["um_per_px"] or 0)


def main(splits):
    tally = Counter()
    for file, label, um_per_px in (image for image in images() if real.split(image[0]) in splits):
        bars = find_bars(open_image(file)[0].pixels)
        scale = bar_scale(bars)
        kind = "no bar" if not label else "blurred bar" if "barely" in label else "sharp bar"
        outcome = "read" if scale else "left out, not read" if bars else "nothing found"
        tally[real.split(file), kind, outcome] += 1
        if bars or label:
            figures = f" as {scale.um_per_px:.4g} µm/px, listed as {um_per_px:g}" if scale else ""
            print(f"  {file.name}, {kind}: {outcome}{figures}")
    for (split, kind, outcome), count in sorted(tally.items()):
        print(f"{split}, {kind}: {outcome}: {count}")


if __name__ == "__main__":
    main(sys.argv[1:] or ("development", "scoring"))
