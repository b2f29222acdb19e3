"""The terminal: text that stays text, and progress that leaves nothing behind."""

import re
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

LABEL_WIDTH = 12
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(text: str = "", *, style: str | None = None, label: str | None = None, error: bool = False) -> None:
    """Print a line, after its `label` if it has one. No markup or escape code in a user's text is obeyed."""
    console = Console(stderr=error, markup=False, emoji=False, highlight=False, soft_wrap=True)
    text = _CONTROL_CHARACTERS.sub(" ", text)
    if label is not None:
        console.print(label.ljust(LABEL_WIDTH), style="dim", end="")
        if console.is_terminal:
            lines = textwrap.wrap(
                text, max(console.width - LABEL_WIDTH, 20), break_long_words=False, break_on_hyphens=False
            )
            text = ("\n" + " " * LABEL_WIDTH).join(lines)
    console.print(text, style=style)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A callback for (what, done, total). It draws on standard error; a log gets a line for each stage."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn

    console = Console(stderr=True)
    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
    )
    bar = Progress(*columns, console=console, transient=True)
    task = bar.add_task("Starting", total=None)

    def show(what: str, done: int, total: int) -> None:
        if not console.is_terminal and what != bar.tasks[task].description:
            say(f"{what}...", error=True)
        bar.update(task, description=what, completed=done, total=total)

    if console.is_terminal:
        with bar:
            yield show
    else:
        yield show
