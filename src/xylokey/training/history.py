"""A run's loss and scores by epoch, as a table and a plot."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from xylokey.tables import write_table
from xylokey.training.loop import Epoch


def write_history(history: Sequence[Epoch], folder: Path, scored_on: str) -> None:
    names, epochs = list(history[0]), range(1, len(history) + 1)
    rows = [[number, *(round(epoch[name], 4) for name in names)] for number, epoch in enumerate(history, 1)]
    write_table(folder / "history.csv", ["epoch", *names], rows)

    figure = Figure((9, 3.6), layout="constrained")
    loss, scores = figure.subplots(1, 2)
    loss.plot(epochs, [epoch["loss"] for epoch in history], ".-")
    loss.set(title="Training loss", xlabel="Epoch")
    for name in (name for name in names if name.endswith("F1")):
        scores.plot(epochs, [epoch[name] for epoch in history], ".-", label=name.removesuffix(" F1"))
    scores.set(title=f"F1 at IoU 0.5 on {scored_on}", xlabel="Epoch", ylim=(0, 1.02))
    if scores.lines:
        scores.legend(frameon=False)
    for axes in (loss, scores):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(folder / "history.png", dpi=130)
