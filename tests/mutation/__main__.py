"""Mutation testing: python -m tests.mutation [FILE ...]. docs/contributing.md has the scores.

`[tool.mutation]` in pyproject.toml gives the scope, and `--again` retries only the survivors. The
edits are mutmut's and a few more, but mutmut's runner skips decorated functions, which here is all
of the compiled code. Ours forks with Numba off, and gives each mutant 1.5 s of tests, so a survivor
may yet fail a slower test. A mutant that hangs or crashes counts as killed.

The bets face a transcription of their proofs, since recorded digits would kill harmless and harmful
mutants alike. Only their tuning faces the released digits.
"""

import argparse
import dataclasses
import gc
import mmap
import os
import signal
import sys
import time
import tomllib
import warnings
from collections import Counter
from collections.abc import Generator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import Phase, settings

from tests.mutation.mutants import Mutant, live_functions, mutants_of

SETTINGS = tomllib.loads(Path("pyproject.toml").read_text())["tool"]["mutation"]
SECONDS = SETTINGS["seconds"]
SURVIVORS = Path("mutants")


class Test(NamedTuple):
    item: pytest.Item
    seconds: float
    calls: set[tuple[str, str]]


class TooSlow(BaseException):
    """Not an Exception, so that neither a test nor Hypothesis catches it."""


def selections(mutant: Mutant) -> list[str]:
    place = f"{mutant.path}:{mutant.name}"
    return next(tests for pattern, tests in SETTINGS["tests"].items() if fnmatch(place, pattern))


class Run:
    """A pytest plugin. It collects the tests once, and forks for each mutant."""

    def __init__(self, mutants: dict[Path, list[Mutant]]) -> None:
        self.mutants = mutants
        self.failure: pytest.ExceptionInfo | None = None

    def pytest_sessionstart(self) -> None:
        settings.register_profile("mutation", settings(), phases=[Phase.explicit, Phase.generate])
        settings.load_profile("mutation")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            sys.exit(report.longreprtext)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo) -> None:
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            self.failure, call.excinfo = call.excinfo, None  # A traceback is slow to format.

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self) -> Generator[None, object, object]:
        """While measuring, stop a slow test, but never pytest's own work around it."""
        if signal.getsignal(signal.SIGPROF) is not _too_slow:
            return (yield)
        signal.setitimer(signal.ITIMER_PROF, SECONDS)
        try:
            return (yield)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def passes(self, item: pytest.Item) -> bool:
        self.failure = None
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        return self.failure is None

    def measure(self, item: pytest.Item) -> Test | None:
        """Run a test on the code as it is, and note its time and the functions that it calls."""
        codes, start = set(), time.process_time()
        sys.settrace(lambda frame, *_: codes.add(frame.f_code))
        passed = self.passes(item)
        sys.settrace(None)
        if not passed:
            print(f"Left out ({self.failure.typename}): {item.nodeid}")
            return None
        calls = {(code.co_filename, code.co_qualname.split(".<")[0]) for code in codes}
        return Test(item, time.process_time() - start, calls)

    def killer(self, mutant: Mutant, live: list, tests: list[Test]) -> Test | None:
        """The first test that fails, hangs or crashes once the mutant is in."""
        running = memoryview(mmap.mmap(-1, 4)).cast("i")  # Shared with the child.
        if not (child := os.fork()):
            status = 1
            try:
                signal.setitimer(signal.ITIMER_PROF, 3 * SECONDS)
                with warnings.catch_warnings(action="ignore"):
                    mutant.install(live)
                for number, test in enumerate(tests):
                    running[0] = number
                    if not self.passes(test.item):
                        break
                else:
                    status = 0
            finally:
                os._exit(status)
        return tests[running[0]] if os.waitpid(child, 0)[1] else None

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        signal.signal(signal.SIGPROF, _too_slow)
        tests = sorted(filter(None, map(self.measure, session.items)), key=lambda t: t.seconds)
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        gc.disable()  # A collection in a child would copy all of the memory that it shares.
        for path, mutants in self.mutants.items():
            live, survivors, kills = live_functions(path), [], Counter()
            for mutant in {mutant.name: mutant for mutant in mutants}.values():
                # An edit that changes nothing must survive, or a kill would mean nothing.
                unchanged = dataclasses.replace(mutant, new=mutant.old)
                if (quickest := _chosen(mutant, tests)[:1]) and self.killer(
                    unchanged, live, quickest
                ):
                    sys.exit(f"{path}: {mutant.name} cannot be replaced while it is loaded.")
            for mutant in mutants:
                chosen = sorted(_chosen(mutant, tests), key=lambda t: -kills[mutant.name, t.item])
                if chosen and (test := self.killer(mutant, live, chosen)):
                    kills[mutant.name, test.item] += 1
                else:
                    survivors.append(f"{mutant}\n")
            survivors_of(path).parent.mkdir(parents=True, exist_ok=True)
            survivors_of(path).write_text("".join(survivors))
            print(f"{path}: {kills.total()} of {len(mutants)} killed", flush=True)
        return True


def _too_slow(*_: object) -> None:
    raise TooSlow


def _chosen(mutant: Mutant, tests: list[Test]) -> list[Test]:
    """The tests that call the mutant, by selection and then quickest first, while time lasts."""
    place, left, chosen = (str(mutant.path.resolve()), mutant.name), SECONDS, {}
    for selection in selections(mutant):
        for test in tests:
            wanted = test.item.nodeid.startswith(selection) and test.item not in chosen
            if wanted and test.seconds <= left and (place in test.calls or not mutant.name):
                chosen[test.item], left = test, left - test.seconds
    return list(chosen.values())


def survivors_of(path: Path) -> Path:
    return SURVIVORS / path.with_suffix(".txt")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: every file in scope")
    parser.add_argument("--again", action="store_true", help="try only the last run's survivors")
    options = parser.parse_args()
    scope = sorted(path for pattern in SETTINGS["scope"] for path in Path().glob(pattern))
    if outside := set(options.files) - set(scope):
        parser.error(f"{min(outside)} is not in the scope that pyproject.toml gives.")
    mutants = {path: list(mutants_of(path)) for path in options.files or scope}
    for path in mutants if options.again else ():
        if survivors_of(path).exists():
            last = survivors_of(path).read_text().splitlines()
            mutants[path] = [mutant for mutant in mutants[path] if str(mutant) in last]
    tests = {test for found in mutants.values() for mutant in found for test in selections(mutant)}
    if not tests:
        parser.error("There is no mutant to try.")
    os.environ["NUMBA_DISABLE_JIT"] = "1"  # Compiling would take seconds a mutant.
    import numba  # noqa: F401  # Loaded here, so that no test is charged for it.

    quiet = ["-p", "no:terminal", "-p", "no:cacheprovider", "--assert=plain"]
    status = pytest.main([*quiet, *sorted(tests)], [Run(mutants)])
    print(f"{sum(os.times()[:4]):.0f} s of CPU. The survivors are listed in {SURVIVORS}/.")
    return status


if __name__ == "__main__":
    sys.exit(main())
