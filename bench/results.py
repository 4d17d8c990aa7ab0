"""The scenes' targets, and the raw results paired up by scene."""

import json
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Run = dict[str, Any]
"""One line of JSON from either engine."""

RAW = "results.jsonl"
MODES = ["default", "prepass", "occlusion", "occlusion-sun", "deferred", "deferred-occlusion"]


@dataclass(frozen=True)
class Scene:
    count: int
    """The count at which the targets hold, at 1920 × 1080."""
    faster: float
    """How many times faster than Bevy Orogen must be."""
    smaller: int | None = None
    """How many times less memory it must take."""
    has_sun_shadows: bool = False


SCENES = {
    "empty": Scene(1, 1.5, has_sun_shadows=True),
    "cubes": Scene(1_000_000, 3, smaller=3),
    "moving": Scene(200_000, 4),
    "city": Scene(90_000, 5, has_sun_shadows=True),
    "lights": Scene(10_000, 3),
    "lamps": Scene(36, 5),
    "foxes": Scene(5_000, 3, has_sun_shadows=True),
    "terrain": Scene(4096, 6, smaller=4, has_sun_shadows=True),
}


@dataclass(frozen=True)
class Pair:
    """A scene that both engines have run."""

    name: str
    orogen: Run
    modes: dict[str, Run]

    @property
    def bevy(self) -> Run:
        """Bevy's fastest mode."""
        return min(self.modes.values(), key=lambda run: run["frame_ms"])

    @property
    def ratio(self) -> float:
        return float(self.bevy["frame_ms"] / self.orogen["frame_ms"])

    @property
    def is_met(self) -> bool | None:
        """None where no target holds, or the memory that it names was not measured."""
        scene, peak = SCENES[self.name], self.bevy["peak_rss_mb"]
        if (self.orogen["count"], self.orogen["size"]) != (scene.count, [1920, 1080]) or (scene.smaller and not peak):
            return None
        return self.ratio >= scene.faster and (not scene.smaller or self.orogen["peak_rss_mb"] * scene.smaller <= peak)


def picture_of(scene: str, mode: str | None) -> str:
    return f"pictures/{scene}-{'orogen' if mode is None else f'bevy-{mode}'}.png"


def read(folder: Path) -> list[Pair]:
    """The latest run of each engine and mode. Those that drew something other than a scene's latest are left out."""
    lines = (folder / RAW).read_text(encoding="utf-8-sig").splitlines()
    runs: list[Run] = [json.loads(line) for line in lines if line.strip()]
    pairs = []
    for name in SCENES:
        own = [run for run in runs if run["scene"] == name]
        latest = {run.get("mode"): run for run in own}
        alike = {
            mode: run for mode, run in latest.items() if all(run[key] == own[-1][key] for key in ["count", "size"])
        }
        modes = {mode: alike[mode] for mode in MODES if mode in alike}
        if None in alike and modes:
            pairs.append(Pair(name, alike[None], modes))
    return pairs


def summary(pairs: list[Pair]) -> str:
    # Bevy caches no shadows and has no terrain, so `lamps` and `terrain` compare features and not speed.
    large = [pair.ratio for pair in pairs if pair.name not in ("empty", "lamps", "terrain")]
    if not large:
        return "No like-for-like scene was run in both engines"
    which = "the 5" if len(large) == 5 else f"{len(large)} of the 5"
    mean = statistics.geometric_mean(large)
    return f"Orogen is {mean:.1f}× as fast as Bevy, in geometric mean over {which} like-for-like scenes"


def conditions(pairs: list[Pair]) -> str:
    """The GPUs and sizes, and a warning if the results were not made together."""
    runs = [run for pair in pairs for run in [pair.orogen, *pair.modes.values()]]
    gpus = sorted({run["gpu"] for run in runs})
    # Orogen adds the graphics API to the name that Bevy gives.
    parts = [gpu for gpu in gpus if not any(other != gpu and other.startswith(gpu) for other in gpus)]
    parts += sorted({"{} × {}".format(*run["size"]) for run in runs})
    starts = {run["started"] for run in runs}
    return ", ".join(parts + [f"merged from {len(starts)} runs"] * (len(starts) > 1))
