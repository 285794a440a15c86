"""An audit as a page: the verdict, and how the evidence grew."""

import hashlib
import math
import os
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cuinference.audit.progress import Status
from cuinference.audit.result import AuditResult
from cuinference.display import counted
from cuinference.errors import InputError
from cuinference.kinds import Floats
from cuinference.plotting import BLUE, COLOURS, GREY, label
from cuinference.storage import read_bytes, write_atomically
from cuinference.version import __version__
from validation.documents.html import render_html
from validation.documents.model import Block, Document, Paragraph, Plot, Section
from validation.documents.results import closing_blocks

PAGE = "audit.html"
_NAMED, _PANELS, _ACROSS = 6, 12, 3


def write_page(status: Status, out: Path) -> Path:
    """A page ends with its own digest, so that only an unedited one of ours is ever replaced."""
    path = out if out.suffix.lower() == ".html" else out / PAGE
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises without permission.
        found = read_bytes(path) if path.is_file() else b""
        if found != _sealed(found.rpartition(b"<!--")[0]):
            raise InputError(
                f"{path} was not written by cuinference, or has been edited since. "
                "Move it, or choose another --out."
            )
    write_atomically(path, _sealed(render_html(_document(status)).encode()))
    return path


def _sealed(page: bytes) -> bytes:
    return page + f"<!-- {hashlib.sha256(page).hexdigest()} -->\n".encode()


def _document(status: Status) -> Document:
    result = status.result
    brief = Status(Path(status.state.name), result).brief()  # A folder can name its owner.
    return Document(
        f"An audit of {counted(len(result.arms), 'arm')} on {counted(result.items, 'item')}",
        f"{counted(result.labels, 'label')}, weighed by cuinference {__version__}",
        brief.answer,
        [
            Section("How the evidence grew", _plots(result)),
            Section("Where it stands", result.summaries()),
            *(block for block in closing_blocks(brief) if isinstance(block, Section)),
        ],
    )


def _plots(result: AuditResult) -> list[Block]:
    if not result.labels:
        return [Paragraph("There are too few labels to draw yet.")]
    arms = len(result.arms)
    rows = math.ceil(min(arms, _PANELS) / _ACROSS)
    some = f" These are the {_PANELS} best placed of {arms} arms." * (arms > _PANELS)
    return [
        Plot(
            "shortfall",
            f"The most by which each arm can still be behind {_rival(result)}. An arm is "
            "cleared when its line comes down to the tolerance.",
            partial(_draw_shortfalls, result),
        ),
        Plot(
            "intervals",
            "The interval for each arm's mean label over these items. An arm that needs no more "
            "labels stops narrowing. The verdict is a separate and sharper test, so it can come "
            f"while intervals still overlap.{some}",
            partial(_draw_intervals, result),
            (7.0, 0.7 + 1.5 * rows),
        ),
    ]


def _rival(result: AuditResult) -> str:
    question = result.question
    if question.threshold is not None:
        return f"the threshold, {question.threshold:g}"
    return "the best" if question.baseline is None else f"the baseline, {question.baseline}"


def _history(result: AuditResult, name: str) -> Floats:
    return np.array([getattr(point, name) for point in result.history], dtype=float)


def _ranked(result: AuditResult) -> list[int]:
    """The arms, with those nearest to being cleared first."""
    return [*map(int, np.argsort(_history(result, "behind_at_most")[-1], kind="stable"))]


def _draw_shortfalls(result: AuditResult, figure: Figure) -> None:
    axes, question, names = figure.add_subplot(), result.question, [a.name for a in result.arms]
    labels, behind = _history(result, "labels"), _history(result, "behind_at_most")
    arms = [arm for arm in _ranked(result) if names[arm] != question.baseline]
    for arm, colour in zip(arms[:_NAMED], COLOURS, strict=False):
        axes.plot(labels, behind[:, arm], color=colour, label=_short(names[arm]))
    if rest := arms[_NAMED:]:
        lines = axes.plot(labels, behind[:, rest], color="#cccccc", linewidth=0.8, zorder=1)
        lines[0].set_label(counted(len(rest), "other arm"))
    axes.axhline(question.tolerance, color=GREY, linestyle="--", label="tolerance")
    floor = min(question.tolerance, behind[:, arms].min()) - question.width / 25
    axes.set(xlabel="labels", ylabel="behind by at most", ylim=(floor, None))
    figure.legend(loc="outside right upper")


def _draw_intervals(result: AuditResult, figure: Figure) -> None:
    arms, threshold = _ranked(result)[:_PANELS], result.question.threshold
    labels, low, high = (_history(result, name) for name in ("labels", "low", "high"))
    across = min(len(arms), _ACROSS)
    panels = figure.subplots(math.ceil(len(arms) / across), across, sharey=True, squeeze=False)
    for axes, arm in zip(panels.flat, arms, strict=False):
        axes.fill_between(labels, low[:, arm], high[:, arm], color=BLUE, alpha=0.3)
        axes.set_title(_short(result.arms[arm].name))
        axes.locator_params(nbins=4)
        if threshold is not None:
            axes.axhline(threshold, color=GREY, linestyle="--")
    for axes in panels.flat[len(arms) :]:
        axes.remove()
    figure.supxlabel("labels, over all arms", fontsize=9)
    figure.supylabel("mean label", fontsize=9)


def _short(name: str) -> str:
    return label(name if len(name) <= 26 else f"{name[:12]}…{name[-13:]}")
