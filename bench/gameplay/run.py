#!/usr/bin/env python3
"""Measures the speed of gameplay code, and prints a Markdown table. docs/performance.md describes the method."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

import against_godot
import fields
import scale
from measure import Bench, Failure

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SUITES: dict[str, Collection[str]] = {
    "godot": against_godot.WORKLOADS,
    "fields": fields.CASES,
    "scale": scale.WORKLOADS,
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="run only the rows whose names start with this (default: all)")
    add("--suite", choices=SUITES, default="godot", help="which table to measure (default: godot)")
    add("--list", action="store_true", help="print the names of the suite's rows")
    add("--orogen", metavar="PATH", help="the program to measure (default: a release build of this checkout)")
    add("--godot", metavar="PATH", default="godot", help="Godot 4.6 (default: `godot` on PATH)")
    add("--no-godot", action="store_true", help="run only Orogen's side of the comparison")
    add("--quick", action="store_true", help="use smaller runs, once each, for rough figures")
    add("--keep", type=Path, metavar="DIR", help="write the inputs to this new folder and keep them, for profiling")
    return parser.parse_intermixed_args()


def select(rows: Collection[str], prefixes: Sequence[str]) -> list[str]:
    for prefix in prefixes:
        if not any(row.startswith(prefix) for row in rows):
            raise Failure(f"no row starts with `{prefix}`; the rows are {', '.join(rows)}")
    return [row for row in rows if not prefixes or row.startswith(tuple(prefixes))]


def find_program(name: str, option: str) -> Path:
    if found := shutil.which(name):
        return Path(found).absolute()
    raise Failure(f"`{name}` is not a program that can be run; give its path with {option}")


def build_orogen() -> Path:
    target = ROOT / "target"
    subprocess.run(["cargo", "build", "--release", "--bin", "orogen", "--target-dir", target], cwd=ROOT, check=True)
    return target / "release/orogen"


def main() -> None:
    options = parse()
    names = select(SUITES[options.suite], options.rows)
    if options.list:
        print("\n".join(names))
        return
    godot = find_program(options.godot, "--godot") if options.suite == "godot" and not options.no_godot else None
    orogen = find_program(options.orogen, "--orogen") if options.orogen else build_orogen()
    with tempfile.TemporaryDirectory() as temporary:
        # The folder must be new, because a first load is measured with an empty cache.
        folder = options.keep.absolute() if options.keep else Path(temporary) / "inputs"
        shutil.copytree(HERE / "scripts", folder)
        bench = Bench(orogen, folder, repeats=1 if options.quick else 3, quick=options.quick)
        if godot:
            against_godot.compare(bench, names, godot)
        else:
            suites = {"godot": against_godot.orogen_alone, "fields": fields.report, "scale": scale.report}
            suites[options.suite](bench, names)


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
