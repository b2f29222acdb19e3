"""`xylokey simulate`: simulated sections with their true outlines."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from xylokey.cli.options import ReferenceOption


def simulate(
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    wood: Annotated[
        str | None,
        Argument(help='A described taxon, or IAWA codes such as "5 42 47 80". By default, woods at random.'),
    ] = None,
    specimens: Annotated[int, Option(min=1, max=10_000, metavar="N")] = 1,
    cross: Annotated[int, Option(min=0, max=100, metavar="N", help="Images of each specimen.")] = 2,
    tangential: Annotated[int, Option(min=0, max=100, metavar="N")] = 1,
    radial: Annotated[int, Option(min=0, max=100, metavar="N")] = 0,
    um_per_px: Annotated[float, Option(metavar="X")] = 2.0,
    width: Annotated[int, Option(min=64, max=4096, metavar="PX")] = 1024,
    height: Annotated[int, Option(min=64, max=4096, metavar="PX")] = 768,
    seed: Annotated[int, Option(min=0, metavar="N")] = 0,
    reference: ReferenceOption = None,
) -> None:
    """Draw simulated sections, with their true outlines as COCO."""
    from xylokey.cli.console import progress_bar, say
    from xylokey.simulation.collection import simulate_collection

    with progress_bar() as progress:
        table = simulate_collection(
            wood,
            out=out,
            specimens=specimens,
            images={"cross": cross, "tangential": tangential, "radial": radial},
            um_per_px=um_per_px,
            size=(width, height),
            seed=seed,
            reference=reference,
            progress=progress,
        )
    say(f"Wrote simulated images and their outlines, listed in {table}")
