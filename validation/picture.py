"""The bounds of either model beside simulated runs, as a figure for a file of its own."""

import textwrap
from collections.abc import Callable, Sequence
from typing import cast

from matplotlib.figure import Figure

from cuinference.plotting import styled_figure
from theory.coupled.bounds import CoupledBounds
from theory.multifidelity.bounds import MultiFidelityBounds
from validation.coupled.picture import measured_regret
from validation.documents.model import Plot
from validation.multifidelity.picture import measured_costs
from validation.options import RunOptions


def measured_picture(
    bounds: CoupledBounds | MultiFidelityBounds, options: RunOptions
) -> tuple[Plot, Sequence[str]]:
    """Check and run the algorithms that the bounds cover. Gives the picture, and any failures."""
    if isinstance(bounds, CoupledBounds):
        return measured_regret(bounds, options)
    return measured_costs(bounds, options)


def with_caption(picture: Plot) -> Figure:
    """For a file of its own, which must carry its seed and say what its lines are."""
    lines = textwrap.wrap(str(picture.caption), 125)
    width, height = picture.size
    with styled_figure((width, height + 0.13 * len(lines))) as figure:
        cast(Callable[[Figure], None], picture.draw)(figure)
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=7.5)
    return figure
