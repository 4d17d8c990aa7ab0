"""Drives `compare` with stand-ins for the engines."""

import subprocess
import sys
import tempfile
import unittest
import xml.etree.ElementTree
from pathlib import Path

ENGINE = """
import json, sys, time
named = dict(word[2:].split("=", 1) for word in sys.argv if "=" in word)
scene, mode = sys.argv[2 if sys.argv[1] == "bench" else 1], named.get("mode")
if scene == "lights" and mode == "prepass":
    time.sleep(60)
count, ours = {"cubes": (1_000_000, 2), "moving": (200_000, 0.5), "lights": (10_000, 1)}[scene]
ms = {None: ours, "default": 10, "prepass": 8, "occlusion": 9}.get(mode, 11)
run = dict(scene=scene, count=int(named.get("count", count)), frame_ms=ms, p99_ms=ms, size=[1920, 1080], gpu="<GPU>")
print(json.dumps(run | (dict(mode=mode, peak_rss_mb=500) if mode else dict(peak_rss_mb=200))))
"""


class Compare(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(suffix=" 결과")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.engine = self.folder / "engine"
        self.engine.write_text(f"#!{sys.executable}{ENGINE}")
        self.engine.chmod(0o755)

    def compare(self, *arguments: str, status: int = 0) -> str:
        paths = [f"--orogen={self.engine}", f"--bevy={self.engine}", f"--output={self.folder}"]
        run = subprocess.run(
            [Path(__file__).with_name("compare"), *paths, *arguments], capture_output=True, check=False
        )
        self.assertEqual(run.returncode, status, run.stderr)
        xml.etree.ElementTree.parse(self.folder / "chart.svg")
        return (self.folder / "results.md").read_text(encoding="utf-8")

    def test_ratios_are_against_the_best_mode_and_memory_counts(self) -> None:
        page = self.compare("cubes", "moving")
        self.assertIn("| `prepass` | **4.00×** | 3× in 1/3 of the memory | **no** |", page)
        self.assertIn("| `prepass` | **16.00×** | 4× | yes |", page)
        self.assertIn("8.0× as fast as Bevy, in geometric mean over 2 of the 5", page)

    def test_only_like_runs_are_merged(self) -> None:
        self.assertNotIn("`moving`", self.compare("moving", "--only=bevy"))
        self.assertIn("**16.00×**", self.compare("moving", "--only=orogen"))
        self.assertNotIn("`moving`", self.compare("moving", "--only=orogen", "--count=5"))

    def test_nothing_runs_after_a_time_out(self) -> None:
        self.assertIn("| `lights` | 10.0 | – | – | – |", self.compare("lights", "cubes", "--timeout=3", status=1))
        self.assertNotIn("cubes", (self.folder / "results.jsonl").read_text())
