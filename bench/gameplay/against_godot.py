"""Runs the same gameplay in Orogen and in Godot, checks that both did the same work, and compares their speed."""

import math
import re
import shutil
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import inputs
from measure import Bench, Cost, Failure, Run, difference, figure, print_header, print_row

GODOT_PROJECT = Path(__file__).resolve().parent.parent / "godot"


@dataclass(frozen=True)
class Checksum:
    """A figure that both engines print at the end of a run, and how far apart the two may be."""

    meaning: str
    relative: float = 0
    absolute: float = 0


@dataclass(frozen=True)
class Workload:
    title: str
    script: str
    # The number of objects, or of operations in each frame.
    count: int
    # The frames of the small run, of the large run with --quick, and of the large run without it.
    frames: tuple[int, int, int]
    checksums: Sequence[Checksum]
    on_ground: bool = False
    fields: inputs.Json = field(default_factory=dict)


CHARACTER_CHECKSUMS = [
    Checksum("mean distance from the start", relative=0.03, absolute=0.02),
    Checksum("mean height above the ground", absolute=0.05),
    Checksum("share that is grounded", absolute=0.03),
]
WORKLOADS = {
    "light": Workload(
        "Read and write a light's intensity", "light.luau", 20_000, (1, 26, 401), [Checksum("final intensity")]
    ),
    "spawn": Workload("Spawn an object with a mesh", "spawn.luau", 10_000, (1, 4, 11), [Checksum("objects spawned")]),
    "rays": Workload(
        "A ray to the ground",
        "rays.luau",
        10_000,
        (1, 21, 81),
        [Checksum("hits"), Checksum("mean absolute height of the hits", absolute=0.002)],
        on_ground=True,
    ),
    "walking": Workload(
        "One of 1,000 characters walking, a step",
        "characters.luau",
        1_000,
        (15, 45, 135),
        CHARACTER_CHECKSUMS,
        on_ground=True,
    ),
    "standing": Workload(
        "The same, standing",
        "characters.luau",
        1_000,
        (15, 45, 195),
        CHARACTER_CHECKSUMS,
        on_ground=True,
        fields={"speed": 0},
    ),
    "movers": Workload(
        "One of 10,000 scripts moving its object, a frame",
        "movers.luau",
        10_000,
        (2, 102, 402),
        [Checksum("mean distance moved", relative=0.001)],
    ),
    "labels": Workload(
        "One of 1,000 labels changing, a frame",
        "labels.luau",
        1_000,
        (2, 32, 122),
        [Checksum("mean number shown"), Checksum("labels that were laid out")],
    ),
    "boxes": Workload(
        "One of 2,000 boxes landing on the ground, a step",
        "boxes.luau",
        2_000,
        (1, 181, 181),
        [Checksum("mean height above the ground", absolute=0.05), Checksum("share at rest", absolute=0.05)],
        on_ground=True,
    ),
    "chase": Workload(
        "One of 1,000 agents chasing a target through a wood, a step",
        "chase.luau",
        1_000,
        (120, 180, 360),
        [Checksum("mean distance from the target", relative=0.15), Checksum("share that is grounded", absolute=0.05)],
        on_ground=True,
    ),
}


def run_orogen(bench: Bench, name: str, frames: int) -> Run:
    workload = WORKLOADS[name]
    driver = inputs.scripted(workload.script, count=workload.count, **workload.fields)
    driver["components"]["script"]["also"] = [{"file": "report.luau", "fields": {"frames_left": frames}}]
    ground = [inputs.ground(bench.folder, 257)] if workload.on_ground else []
    objects = [inputs.CAMERA, *ground, driver]
    return bench.sim(inputs.write_scene(bench.folder / f"{name}-{frames}.json", objects), frames)


def run_godot(bench: Bench, godot: Path, name: str, frames: int) -> Run:
    # Godot carries on after a script error, so --quit-after ends a run that would otherwise never report.
    options = ["--headless", "--fixed-fps", "60", "--quit-after", str(frames + 1)]
    project = bench.folder / "godot"
    return bench.run([godot, *options, "--path", project, "--", name, str(WORKLOADS[name].count), str(frames)])


def checksums(run: Run) -> list[float]:
    line = re.search(r"\bchecksums\s(.*)", run.output)
    if not line:
        raise Failure(f"a run printed no checksums:\n{run.output[-2000:]}")
    return [float(word) for word in line[1].split()]


def check_same_work(name: str, ours: Run, theirs: Run) -> None:
    for checksum, a, b in zip(WORKLOADS[name].checksums, checksums(ours), checksums(theirs), strict=True):
        if not math.isclose(a, b, rel_tol=checksum.relative, abs_tol=checksum.absolute):
            raise Failure(f"`{name}` did different work; {checksum.meaning}: {a} in Orogen and {b} in Godot")


def measure(bench: Bench, name: str, engines: Sequence[Callable[[str, int], Run]]) -> list[Cost]:
    """Returns the cost of one unit of work in each engine. The engines take turns, so both meet the same load."""
    workload = WORKLOADS[name]
    few, many = workload.frames[0], workload.frames[1 if bench.quick else 2]
    small: list[list[Run]] = [[] for _ in engines]
    large: list[list[Run]] = [[] for _ in engines]
    for _ in range(bench.repeats):
        for frames, runs in (few, small), (many, large):
            for engine, run in enumerate(engines):
                runs[engine].append(run(name, frames))
        if len(engines) == 2:
            check_same_work(name, large[0][-1], large[1][-1])
    return [difference(a, b, workload.count * (many - few)) for a, b in zip(small, large, strict=True)]


def speed(ours: float, theirs: float) -> float:
    """Returns how many times as fast Orogen is, or NaN if noise swamped either time."""
    return theirs / ours if ours > 0 and theirs > 0 else math.nan


def ratio_cell(ratio: float) -> str:
    return "too noisy" if math.isnan(ratio) else f"{figure(ratio)}×"


def compare(bench: Bench, names: Sequence[str], godot: Path) -> None:
    shutil.copytree(GODOT_PROJECT, bench.folder / "godot", dirs_exist_ok=True)
    print(f"Godot {bench.run([godot, '--version']).output.strip()}\n")
    print_header("Work", "Orogen, CPU µs", "Godot", "Our speed", "Orogen, wall µs", "Godot", "Our speed")
    speeds: list[tuple[float, float]] = []
    for name in names:
        ours, theirs = measure(bench, name, [partial(run_orogen, bench), partial(run_godot, bench, godot)])
        cells = [WORKLOADS[name].title]
        for a, b in (ours.cpu, theirs.cpu), (ours.wall, theirs.wall):
            cells += [figure(a * 1e6), figure(b * 1e6), ratio_cell(speed(a, b))]
        print_row(cells)
        speeds.append((speed(ours.cpu, theirs.cpu), speed(ours.wall, theirs.wall)))
    cpu, wall = (ratio_cell(statistics.geometric_mean(column)) for column in zip(*speeds, strict=True))
    print_row(["**Geometric mean**", "", "", f"**{cpu}**", "", "", f"**{wall}**"])


def orogen_alone(bench: Bench, names: Sequence[str]) -> None:
    print_header("Work", "CPU, µs", "Wall, µs")
    for name in names:
        [cost] = measure(bench, name, [partial(run_orogen, bench)])
        print_row([WORKLOADS[name].title, figure(cost.cpu * 1e6), figure(cost.wall * 1e6)])
