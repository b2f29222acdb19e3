"""Processor time to read and rank a reference of the size of InsideWood's, made from the embedded one.

python benchmarks/identification_reference.py
"""

import random
import string
import tempfile
from pathlib import Path
from time import process_time

from xylokey.identification import identify_wood, observe
from xylokey.taxa import CODES, load_reference, parse_features

ROWS, GENERA = 10_000, 2_500


def export() -> str:
    rng, descriptions = random.Random(0), load_reference().descriptions

    def word() -> str:
        return "".join(rng.choices(string.ascii_lowercase, k=8))

    genera = [word().capitalize() for _ in range(GENERA)]
    lines = ["\t".join(["Type of Wood", "Taxa", *(f"{code} - feature" for code in CODES)])]
    for _ in range(ROWS):
        present = rng.choice(descriptions).present ^ set(rng.sample(range(1, 164), 3))
        cells = (str(code) if code in present else "" for code in CODES)
        lines.append("\t".join(["Modern Hardwood", f"FABACEAE {rng.choice(genera)} {word()} L.", *cells]))
    return "\n".join(lines)


with tempfile.TemporaryDirectory() as folder:
    (file := Path(folder, "export.tsv")).write_text(export(), encoding="utf-8")
    start = process_time()
    reference = load_reference(file)
    print(f"Reading {ROWS} rows: {process_time() - start:.2f} s")
entered = parse_features("2p 5p 42p 47p 97p 115p 118p " + " ".join(f"{code}a" for code in range(75, 90)))
for run in ("First", "Next"):
    start = process_time()
    identify_wood(observe([], detector=None), reference=reference, entered=entered, declared="sapele")
    print(f"{run} identification: {process_time() - start:.2f} s")
