"""`xylokey verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import xylokey
from xylokey.cli.console import progress_bar, say

MOST_SHOWN = 30


def verify(
    folder: Annotated[Path, Argument(metavar="DIR", help="A result folder.")],
    originals: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Where to look for inputs that have moved.")
    ] = None,
) -> None:
    """Check a result's hashes, run it again, and say whether it stands."""
    with progress_bar() as progress:
        from xylokey.api.comparison import TOLERANCES

        found = xylokey.verify(folder, originals=originals or (), progress=progress)
    for text in found.checked:
        say(f"Checked: {text}")
    say(f"Tolerances: {TOLERANCES}", style="dim")
    for text in found.notes:
        say(f"Note: {text}", style="dim")
    for text in found.differences[:MOST_SHOWN]:
        say(f"Differs: {text}", style="red")
    if len(found.differences) > MOST_SHOWN:
        say(f"... and {len(found.differences) - MOST_SHOWN} more differences", style="red")
    say("The result stands." if found.stands else "The result does not stand as recorded.", style="bold")
    raise Exit(0 if found.stands else 1)
