"""The registry of benchmarks, and the command that runs them and prints Markdown."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from cuinference.arguments import choose
from cuinference.display import Summary
from cuinference.errors import InputError
from validation.benchmarks.audit_commands import audit_commands
from validation.benchmarks.audit_errors import audit_errors
from validation.benchmarks.audit_labels import audit_forecasts, audit_held_out, audit_labels
from validation.benchmarks.bounded import bound_on_random_instances, bound_on_tables
from validation.benchmarks.certificates import certificate_speed
from validation.benchmarks.coverage import coverage_speed, experiment_speed
from validation.benchmarks.elimination import elimination_speed
from validation.benchmarks.forecasts import forecast_calibration
from validation.benchmarks.interval_speed import interval_speed
from validation.benchmarks.intervals import interval_widths
from validation.benchmarks.page import describe_machine, markdown, split_page, update_page
from validation.benchmarks.prover import prover_reach
from validation.benchmarks.regret import regret_speed
from validation.benchmarks.setting import Setting
from validation.benchmarks.timing import PEER_CALLS
from validation.benchmarks.workers import reproduction_speed, worker_speed


def _coverage(setting: Setting) -> list[Summary]:
    return (
        [coverage_speed(8000), experiment_speed(500)]
        if setting.quick
        else [coverage_speed(), experiment_speed()]
    )


BENCHMARKS: dict[str, Callable[[Setting], Sequence[Summary]]] = {
    "regret": regret_speed,
    "bounded": bound_on_tables,
    "bounded-random": bound_on_random_instances,
    "intervals": interval_speed,
    "widths": interval_widths,
    "forecasts": forecast_calibration,
    "elimination": elimination_speed,
    "coverage": _coverage,
    "certificates": certificate_speed,
    "prover": prover_reach,
    "audit-labels": audit_labels,
    "audit-held-out": audit_held_out,
    "audit-forecasts": audit_forecasts,
    "audit-errors": audit_errors,
    "audit-commands": audit_commands,
    "workers": worker_speed,
    "reproduce": reproduction_speed,
}


def run_benchmark(name: str, setting: Setting) -> str:
    machine = describe_machine()
    tables = map(markdown, BENCHMARKS[name](setting))
    size = " At reduced size." if setting.quick else ""
    return "\n\n".join([*tables, *setting.skipped.values(), f"Measured on {machine}{size}"])


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m validation.benchmarks",
        description="Time cuinference beside its peers. An absent peer is skipped, with a notice.",
    )
    parser.add_argument("names", nargs="*", help=f"{', '.join(BENCHMARKS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="small sizes, for a rough look")
    parser.add_argument("--update", type=Path, metavar="PAGE", help="put the results in this page")
    for peer in PEER_CALLS:
        meaning = f"a Python that has {peer}; by default this one"
        parser.add_argument(
            f"--{peer.lower()}", dest=peer, metavar="PYTHON", default=sys.executable, help=meaning
        )
    options = parser.parse_args(arguments)
    interpreters = {peer: getattr(options, peer) for peer in PEER_CALLS}
    names = options.names or list(BENCHMARKS)
    try:
        for name in names:
            choose("benchmark", name, BENCHMARKS)
            if options.update:
                split_page(options.update, name)
        for name in names:
            results = run_benchmark(name, Setting(options.quick, interpreters))
            print(results, end="\n\n", flush=True)
            if options.update:
                update_page(options.update, name, results)
    except InputError as error:
        parser.error(str(error))
