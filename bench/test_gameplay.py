"""Drives `gameplay/run.py` with stand-ins for the engines."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path


def compare_rays(ours, theirs):
    """Runs the `rays` row with engines that only print these lines."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-B", Path(__file__).parent / "gameplay/run.py", "rays", "--quick"]
        for engine, line in ("orogen", ours), ("godot", theirs):
            program = Path(folder, engine)
            program.write_text(f"#!/bin/sh\necho '{line}'\n")
            program.chmod(0o755)
            command += [f"--{engine}", program]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class SameWork(unittest.TestCase):
    def test_checksums_within_tolerance_give_a_table(self):
        result = compare_rays("checksums 100 1.8540", "checksums 100 1.8548")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("| A ray to the ground |", result.stdout)
        self.assertIn("Geometric mean", result.stdout)

    def test_different_work_fails_and_names_the_checksum(self):
        result = compare_rays("checksums 99 1.8548", "checksums 100 1.8548")
        self.assertEqual(result.returncode, 1)
        self.assertIn("hits: 99.0 in Orogen and 100.0 in Godot", result.stderr)
        self.assertNotIn("Geometric mean", result.stdout)

    def test_a_run_that_reports_nothing_fails_with_its_output(self):
        result = compare_rays("checksums 100 1.8548", "SCRIPT ERROR")
        self.assertEqual(result.returncode, 1)
        self.assertIn("SCRIPT ERROR", result.stderr)
