"""`xylokey demo`."""

import xylokey
from xylokey.cli.console import progress_bar
from xylokey.cli.options import Out, Overwrite


def demo(out: Out = None, overwrite: Overwrite = False) -> None:
    """Identify a simulated specimen, to see what a result looks like."""
    with progress_bar() as progress:
        from xylokey.cli.summary import show_summary

        result = xylokey.demo(out or True, overwrite=overwrite, progress=progress)
    show_summary(result)
