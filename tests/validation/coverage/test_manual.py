"""The manual's four examples: their length, what they print, and what they should.

They are marked `slow` on the page, so that only this file runs them.
"""

import re
from pathlib import Path

import numpy as np
from scipy import stats

from tests.manual.outputs import agrees

PAGE = Path(__file__).parents[3] / "docs/reference/coverage.md"
Z = stats.norm.isf(0.025)


def example(heading):
    """The rows of its result, once it is seen to print what the page shows."""
    section = PAGE.read_text("utf-8").split(f"### {heading}")[1]
    code, shown = re.findall(r"```[\w ]+\n(.*?)```", section, re.DOTALL)[:2]
    assert len(code.splitlines()) <= 10
    printed = []
    exec(code, {"print": printed.append})
    assert agrees(shown, str(printed[0]))
    return printed[0].cells


def test_welch_against_student():
    """Given the two variances, the difference of the means is normal."""
    shares = (np.arange(200) + 0.5) / 200
    small, large = 9 * stats.chi2.ppf(shares, 9)[:, None] / 9, stats.chi2.ppf(shares, 39) / 39
    a, b = small / 10, large / 40
    pooled = stats.t.isf(0.025, 48) * np.sqrt((9 * small + 39 * large) / 48 * (1 / 10 + 1 / 40))
    welch = stats.t.isf(0.025, (a + b) ** 2 / (a**2 / 9 + b**2 / 39)) * np.sqrt(a + b)
    for cell, half in zip(example("Welch"), (pooled, welch), strict=True):
        exact = 1 - 2 * stats.norm.sf(half / np.sqrt(9 / 10 + 1 / 40)).mean()
        assert cell.coverage_low < exact < cell.coverage_high


def test_a_slope_with_robust_errors():
    x, noise = np.random.default_rng(1).normal(size=(2, 100, 8000))
    u, centred = x * noise, x - x.mean(axis=0)
    weights = centred / (centred**2).sum(axis=0)
    error = (weights * u).sum(axis=0)
    residuals, leverage = u - u.mean(axis=0) - error * centred, 1 / 100 + weights * centred
    usual = stats.t.isf(0.025, 98) ** 2 * (residuals**2).sum(axis=0) / 98 * (weights**2).sum(axis=0)
    robust = Z**2 * ((weights * residuals / (1 - leverage)) ** 2).sum(axis=0)
    for cell, reach in zip(example("A regression"), (usual, robust), strict=True):
        assert cell.coverage_low < (error**2 <= reach).mean() < cell.coverage_high


def test_the_chosen_arm():
    """Given what was seen of an arm, four fifths of it is noise, give or take a normal error."""
    for cell in example("The mean of a bandit"):
        shares = ((np.arange(2000) + 0.5) / 2000) ** (1 / cell.parameters["arms"])
        error = stats.norm(0.8 * stats.norm.ppf(shares, scale=0.05**0.5), 0.008**0.5)
        exact = (error.cdf(1.96 / 5) - error.cdf(-1.96 / 5)).mean()
        assert cell.coverage_low < exact < cell.coverage_high


def test_peeking():
    for cell in example("A test with peeking"):
        looks = np.arange(1, cell.parameters["looks"] + 1)
        sums = stats.multivariate_normal(cov=np.minimum.outer(looks, looks), seed=0)
        exact = 1 - sums.cdf(Z * looks**0.5, lower_limit=-Z * looks**0.5)
        assert cell.rejection_low < exact < cell.rejection_high
