"""The Markdown page and the chart."""

from html import escape
from pathlib import Path

from results import MODES, SCENES, Pair, Run, conditions, picture_of, read, summary

PAGE = "results.md"
CHART = "chart.svg"


def write(folder: Path) -> str:
    """Writes the page and the chart from the folder's raw results, and returns the main table."""
    pairs = read(folder)
    headline = f"{ratios(pairs)}\n\n{summary(pairs)}."
    pictures = [
        [
            f"![]({picture_of(pair.name, None)}) `{pair.name}`",
            f"![]({picture_of(pair.name, pair.bevy['mode'])}) `{pair.bevy['mode']}`",
        ]
        for pair in pairs
    ]
    modes = [[f"`{pair.name}`", *(figure(pair.modes.get(mode, {}), "frame_ms") for mode in MODES)] for pair in pairs]
    sections = [
        "# Orogen and Bevy 0.19.1",
        f"{conditions(pairs)}. Times are milliseconds a frame, and memory is the resident peak.",
        headline,
        f"![Frame times]({CHART})",
        "## Bevy's modes",
        table(["Scene", *(f"`{mode}`" for mode in MODES)], "l" + "r" * len(MODES), modes),
        "## Pictures",
        table(["Orogen", "Bevy"], "ll", pictures),
    ]
    (folder / PAGE).write_text("\n\n".join(sections) + "\n", encoding="utf-8")
    (folder / CHART).write_text(chart(pairs), encoding="utf-8")
    return headline


def table(heading: list[str], alignments: str, rows: list[list[str]]) -> str:
    rule = ["--:" if alignment == "r" else "---" for alignment in alignments]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, rule, *rows])


def figure(run: Run, key: str) -> str:
    value = run.get(key)
    return "–" if value is None else f"{value:,.{0 if key == 'peak_rss_mb' else 2 if value < 10 else 1}f}"


def ratios(pairs: list[Pair]) -> str:
    def row(pair: Pair) -> list[str]:
        scene = SCENES[pair.name]
        return [
            f"`{pair.name}`",
            f"{pair.orogen['count']:,}",
            *(figure(run, key) for run in [pair.orogen, pair.bevy] for key in ["frame_ms", "p99_ms", "peak_rss_mb"]),
            f"`{pair.bevy['mode']}`",
            f"**{pair.ratio:.2f}×**",
            f"{scene.faster:g}×" + (f" in 1/{scene.smaller} of the memory" if scene.smaller else ""),
            {True: "yes", False: "**no**", None: "–"}[pair.is_met],
        ]

    heading = "Scene|Count|Orogen, ms|p99|MB|Bevy, ms|p99|MB|Bevy's best mode|Ratio|Target|Met".split("|")
    return table(heading, "lrrrrrrrlrll", [row(pair) for pair in pairs])


def chart(pairs: list[Pair]) -> str:
    """Two bars a scene on one linear scale, on a card that suits light and dark pages."""
    width, left, longest, top, pitch = 880, 130, 560, 116, 52
    orange, slate, ink, faint = "#e8722c", "#9aa7b8", "#1d2733", "#66727f"
    height = top + pitch * len(pairs) + 14
    scale = longest / max((run["frame_ms"] for pair in pairs for run in [pair.orogen, pair.bevy]), default=1)

    def text(x: float, y: float, words: str, size: int, color: str, weight: int = 400, anchor: str = "start") -> str:
        style = f'font-size="{size}" fill="{color}" font-weight="{weight}" text-anchor="{anchor}"'
        return f'<text x="{x:.1f}" y="{y}" {style}>{escape(words)}</text>'

    def bar(x: float, y: float, length: float, color: str) -> str:
        return f'<rect x="{x}" y="{y}" width="{length:.1f}" height="15" rx="2" fill="{color}"/>'

    shapes = [
        f'<rect x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="10" fill="#fff" stroke="#dde2e8"/>',
        text(28, 42, summary(pairs), 18, ink, 700),
        text(28, 65, f"Time a frame; shorter is better. {conditions(pairs)}", 12, faint),
        bar(left, 87, 15, orange),
        text(left + 22, 99, "Orogen", 13, ink),
        bar(left + 100, 87, 15, slate),
        text(left + 122, 99, "Bevy 0.19.1, in its fastest mode", 13, ink),
        text(width - 28, 99, "Ratio", 13, faint, anchor="end"),
    ]
    for index, pair in enumerate(pairs):
        y = top + pitch * index
        shapes += [
            f'<path d="M28 {y}H{width - 28}" stroke="#edf0f3"/>',
            text(28, y + 24, pair.name, 15, ink, 700),
            text(28, y + 40, f"{pair.orogen['count']:,}", 11, faint),
            text(width - 28, y + 33, f"{pair.ratio:.1f}×", 20, orange if pair.ratio > 1 else faint, 700, "end"),
        ]
        for down, run, color in [(10, pair.orogen, orange), (28, pair.bevy, slate)]:
            length = max(run["frame_ms"] * scale, 1)
            label = f"{figure(run, 'frame_ms')} ms"
            shapes += [bar(left, y + down, length, color), text(left + length + 7, y + down + 12, label, 12, ink)]
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    font = 'font-family="Helvetica, Arial, sans-serif"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>', *shapes, "</svg>\n"])
