"""Runs programs, measures them, and prints tables of the results."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
MOST_OUTPUT_BYTES = 1_000_000


class Failure(Exception):
    """A run that gave no usable result."""


@dataclass(frozen=True)
class Cost:
    """Times in seconds. The CPU time is user and system time on all threads."""

    cpu: float
    wall: float


@dataclass(frozen=True)
class Run:
    cost: Cost
    peak_bytes: int
    output: str


@dataclass(frozen=True)
class Bench:
    """The settings that all suites share."""

    orogen: Path
    folder: Path
    repeats: int
    quick: bool

    def run(self, command: Command) -> Run:
        """Runs a command to its end. Programs keep their caches and settings in the benchmark's own folder."""
        homes = {f"XDG_{kind.upper()}_HOME": str(self.folder / f".{kind}") for kind in ("cache", "config", "data")}
        with tempfile.TemporaryFile() as log:
            start = time.perf_counter()
            with subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | homes) as process:
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
            wall = time.perf_counter() - start
            log.seek(max(0, log.seek(0, os.SEEK_END) - MOST_OUTPUT_BYTES))
            output = log.read().decode(errors="replace")
        if process.returncode != 0:
            raise Failure(f"{shlex.join(map(str, command))} ended with status {process.returncode}:\n{output[-2000:]}")
        return Run(Cost(usage.ru_utime + usage.ru_stime, wall), usage.ru_maxrss * 1024, output)

    def sim(self, scene: Path, frames: int) -> Run:
        return self.run([self.orogen, "sim", scene, "--frames", str(frames)])

    def cost_of_one(self, run: Callable[[int], Run]) -> Cost:
        """Returns the cost of one operation, where `run(n)` does `n` of them.

        The count grows until the operations take long enough to stand out from the program's start.
        """
        small = [run(1) for _ in range(self.repeats)]
        start = best(small).cpu
        enough = max(0.1 if self.quick else 0.2, start / 2)
        count = 4
        while (extra := (large := run(1 + count)).cost.cpu - start) < enough:
            # A difference that is mostly noise says little about the count that is needed.
            count = count * 32 if extra < enough / 16 else int(count * 1.5 * enough / extra)
        return difference(small, [large, *(run(1 + count) for _ in range(self.repeats - 1))], count)


def best(runs: Sequence[Run]) -> Cost:
    return Cost(min(run.cost.cpu for run in runs), min(run.cost.wall for run in runs))


def difference(small: Sequence[Run], large: Sequence[Run], units: int) -> Cost:
    """Returns the cost of each of the `units` that the large runs do beyond the small ones."""
    low, high = best(small), best(large)
    return Cost((high.cpu - low.cpu) / units, (high.wall - low.wall) / units)


def figure(value: float) -> str:
    """Formats a number with three significant digits and no exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:.8f}".rstrip("0").rstrip(".")


def print_header(*titles: str) -> None:
    """Begins a Markdown table whose first column is text and whose other columns are figures."""
    print_row(titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def print_row(cells: Iterable[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
