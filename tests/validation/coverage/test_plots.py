import numpy as np
import pytest

from validation.coverage import check_coverage, plot_comparison


def around_the_mean(half):
    return lambda x: (x.mean(axis=1) - half, x.mean(axis=1) + half)


def test_coverage_is_drawn_against_what_varies_most():
    result = check_coverage(
        around_the_mean(0.2), "bernoulli:0.1..0.5/5", n=[10, 20], vectorized=True, runs=300
    )
    curves, zips = result.plot().axes
    frame = result.to_frame()
    assert curves.get_xlabel() == "p"
    assert np.array_equal(curves.lines[0].get_xydata(), frame[frame.n == 10][["p", "coverage"]])
    worst = result.worst
    missed = (worst.examples[:, 0] > worst.truth) | (worst.examples[:, 1] < worst.truth)
    colours = zips.collections[0].get_colors()
    assert (colours == colours[-1]).all(axis=1).sum() == missed.sum() > 0


def test_methods_are_compared_by_width():
    results = [
        check_coverage(around_the_mean(half), "uniform:0,1", n=5, vectorized=True, runs=100)
        for half in (0.1, 0.3)
    ]
    widths = [bars[0].get_xdata()[0] for bars in plot_comparison(*results).axes[1].containers]
    assert widths == pytest.approx([0.2, 0.6])


@pytest.mark.parametrize("ends", [(0, np.inf), (np.nan, 1), (0.5, 0.5)])
@pytest.mark.parametrize("kind", ["exact", "anytime", "vectorized"])
def test_odd_intervals_and_names_can_be_drawn(ends, kind):
    def constant(x):
        return np.full(x.shape[:-1], ends[0]), ends[1]

    options = {kind: True} | ({} if kind == "exact" else {"runs": 5})
    figure = check_coverage(constant, {r"$\bad$": "bernoulli:0.5"}, n=3, **options).plot()
    assert figure.axes[0].get_xticklabels()[0].get_text() == r"\$\bad\$"


def test_lambdas_get_distinct_names():
    widths = [lambda x, h=h: (x.mean() - h / 9, x.mean() + h / 9) for h in range(1, 6)]
    checks = [check_coverage(f, "bernoulli:0.5", n=3, exact=True) for f in widths]
    legend = plot_comparison(*checks).axes[1].get_legend()
    assert len({text.get_text() for text in legend.get_texts()}) == 5
