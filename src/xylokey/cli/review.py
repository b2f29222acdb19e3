"""`xylokey review`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from xylokey.cli.console import say
from xylokey.cli.options import ModelOption, ReferenceOption, SegmenterOption


def review(
    folder: Annotated[
        Path | None,
        Argument(metavar="[DIR]", help="A case, old or new, or a folder of cases. By default, this folder."),
    ] = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="By default, a free one.", show_default=False)
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    originals: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Where to look for images that have moved.")
    ] = None,
    model: ModelOption = None,
    reference: ReferenceOption = None,
    segmenter: SegmenterOption = None,
) -> None:
    """Open the review app in a browser: see the evidence, correct it, and export the report.

    --model, --reference and --segmenter are for the cases that you start. A stored case keeps its own.
    """
    from xylokey.api import open_case
    from xylokey.errors import InputError
    from xylokey.review import Shelf, serve

    bench = open_case([], model=model, reference=reference, segmenter=segmenter)
    shelf = Shelf(folder, bench.case.settings, search=originals or ())
    if model or reference or segmenter:
        if shelf.single and shelf.folders():
            raise InputError(
                f"{shelf.root}: keeps its own model, reference and segmenter. Leave those options out"
            )
        # A fault in one of these is reported now, not after a case has been started with it.
        _ = bench.model, bench.reference, bench.detector

    def announce(address: str) -> None:
        say(f"The review app is at {address}")
        say(
            "Keep this window open while you work. Every change is saved at once; Ctrl+C stops it.",
            style="dim",
        )

    serve(shelf, port=port, browser=not no_browser, announce=announce)
