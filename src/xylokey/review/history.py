"""Undo and redo, read off the log, so that they outlast the page and the server."""

from collections.abc import Sequence
from dataclasses import dataclass

from xylokey.case import Correction, Undo


@dataclass(frozen=True)
class Step:
    number: int
    """The entry of the log to take back."""
    concerns: Correction
    """The correction that this removes or restores."""


def steps(corrections: Sequence[Correction]) -> dict[str, Step]:
    """What "undo" and "redo" would do now. One that is not possible is left out."""
    done: list[Step] = []
    undone: list[Step] = []
    for correction in corrections:
        if not isinstance(correction.edit, Undo):
            done.append(Step(correction.number, correction))
            undone.clear()
        elif undone and undone[-1].number == correction.edit.number:
            restored = undone.pop().concerns
            done.append(Step(restored.number, restored))
        else:
            undone += [
                Step(correction.number, s.concerns) for s in done if s.number == correction.edit.number
            ]
            done = [step for step in done if step.number != correction.edit.number]
    return {name: stack[-1] for name, stack in (("undo", done), ("redo", undone)) if stack}
