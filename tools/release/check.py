"""Exports games for each target and runs them there. scripts/check-release prepares the machine, and then runs this."""

import argparse
import gzip
import itertools
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from systems import (
    ROOT,
    SIZE,
    Failure,
    Session,
    browser_tab,
    frames,
    press,
    require,
    run,
    wait_until,
    wine,
    wine_window,
)

TARGETS = ("linux", "windows", "web")
PROJECTS = {"beacons": ROOT / "crates/demo", "gallery": ROOT / "tools/gallery"}
WINDOW = ("--size", f"{SIZE[0]}x{SIZE[1]}", "--record", "recording.jsonl")
PLAYTHROUGH = ROOT / "crates/demo/tests/playthrough.jsonl"


@dataclass
class Release:
    orogen: Path
    folder: Path

    def project(self, name: str) -> Path:
        """The demo, the gallery, a new project, or a new project with probe.luau."""
        folder = PROJECTS.get(name, self.folder / name)
        if not folder.exists():
            run(self.orogen, "new", folder)
            if name == "probe":
                shutil.copy(Path(__file__).with_name("probe.luau"), folder)
                shutil.copy(ROOT / "examples/gems/chime.wav", folder)
                scene = json.loads((folder / "main.json").read_text())
                scene["objects"].append({"components": {"script": {"file": "probe.luau"}}})
                (folder / "main.json").write_text(json.dumps(scene))
        return folder

    def export(self, name: str, target: str) -> Path:
        output = self.folder / f"{name}-{target}"
        if not output.exists():
            run(self.orogen, "export", self.project(name), "-o", output, "--target", target)
        return output

    def orogen_for_windows(self) -> Path:
        """Builds it with the flags of a Rust game's export, so that cargo shares their libraries."""
        self.export("gallery", "windows")
        triple, version = "x86_64-pc-windows-gnu", run(self.orogen, "--version").split()[-1]
        data = Path(os.environ.get("XDG_DATA_HOME", Path.home() / ".local/share"))
        flags = json.dumps([f"-Lnative={data}/orogen/.toolchain-{version}/mingw"])
        options = ("--target", triple, "--config", f"target.{triple}.rustflags={flags}")
        run("cargo", "build", "--release", "--locked", "--bin", "orogen", *options, cwd=ROOT)
        return ROOT / "target" / triple / "release/orogen.exe"

    def scratch(self, name: str) -> Path:
        """A path at which there is nothing."""
        shutil.rmtree(self.folder / "runs" / name, ignore_errors=True)
        (self.folder / "runs").mkdir(exist_ok=True)
        return self.folder / "runs" / name

    def hash_on(self, name: str, target: str, count: int, input_file: Path) -> str:
        game, options = self.export(name, target), ("--input", "input.jsonl", "--frames", str(count), "--hash")
        shutil.copy(input_file, game / "input.jsonl")
        try:
            if target == "web":
                with browser_tab(game) as tab:
                    tab.open(f"input=input.jsonl&frames={count}&hash")
                    wait_until(tab, "the end", lambda: tab.state() == "ended")
                    return ending(tab.printed())[1]
            if target == "windows":
                return ending(wine("game.exe", *options, cwd=game))[1]
            return ending(run(game / "game", *options, cwd=game))[1]
        finally:
            (game / "input.jsonl").unlink()


def ending(printed: str) -> tuple[int, str]:
    """The number of frames and the hash that a game printed as it ended."""
    found = re.search(r"(\d+) frames, which end in the state with hash (\w+)", printed)
    if not found:
        raise Failure(f"no hash was printed:\n{printed}")
    return int(found[1]), found[2]


def sizes(release: Release) -> str:
    """A new project's export is small, and game.exe needs only Windows's own DLLs and no console."""
    found = {}
    for target, limit in zip(TARGETS, (30, 30, 7), strict=True):
        contents = [file.read_bytes() for file in release.export("template", target).iterdir()]
        found[target] = sum(len(gzip.compress(it, 6) if target == "web" else it) for it in contents) / 1e6
        require(found[target] < limit, f"the export for {target} has {found[target]:.1f} MB")
    headers = run("x86_64-w64-mingw32-objdump", "-p", release.export("template", "windows") / "game.exe")
    require("(Windows GUI)" in headers, "game.exe opens a console")
    require(not re.search(r"DLL Name: (lib|vcruntime|msvcp)", headers, re.IGNORECASE), "game.exe needs a runtime DLL")
    return ", ".join(f"{target} {size:.1f} MB" for target, size in found.items()) + " gzipped"


def replays(release: Release) -> str:
    """The demo's playthrough, and a game of scripts, each end in one hash on all targets."""
    walk = release.folder / "walk.jsonl"
    walk.write_text('{"frame": 5, "key": "KeyW", "down": true}\n{"frame": 30, "key": "Space", "down": true}\n')
    length = 1 + json.loads(PLAYTHROUGH.read_text().splitlines()[-1])["frame"]
    told = []
    for name, count, file in (("probe", 900, walk), ("beacons", length, PLAYTHROUGH)):
        hashes = {target: release.hash_on(name, target, count, file) for target in TARGETS}
        require(len(set(hashes.values())) == 1, f"{name} ends in {hashes}")
        told.append(f"{name} {hashes['web']}")
    return ", ".join(told)


def play(release: Release, name: str, place: str, session: Session) -> None:
    """Walks with real keys, and quits from the pause menu. The recording must replay on Linux to the same state."""
    if name == "beacons":
        frames(session, 6)
        session.screenshot(release.folder / f"{name}-{place}-title.png")
        press(session, "Return")
    frames(session, 6)
    press(session, "w", 10)
    press(session, "space")
    frames(session, 3)
    session.screenshot(release.folder / f"{name}-{place}-walking.png")
    press(session, "Escape")
    frames(session, 4)
    session.screenshot(release.folder / f"{name}-{place}-paused.png")
    if name == "beacons":
        # This saves, and leads to the title.
        press(session, "Up")
        press(session, "Return")
        frames(session, 2)
    press(session, "Up")
    frames(session, 2)
    session.key("Return", True)
    session.key("Return", False)
    wait_until(session, "the game's end", lambda: "Recorded" in session.printed())

    (count, state), recording = ending(session.printed()), release.folder / f"{name}-{place}.jsonl"
    recording.write_text(session.recording())
    require('"KeyW"' in session.recording(), "the keys did not arrive")
    require(release.hash_on(name, "linux", count, recording) == state, f"{recording} replays otherwise on Linux")


def windows(release: Release) -> str:
    """A new project and the demo are played in a window under Wine, on Vulkan and on Direct3D 12."""
    for name, backend in itertools.product(("template", "beacons"), ("vulkan", "dx12")):
        game = release.export(name, "windows") / "game.exe"
        for saved in ROOT.glob("target/wine/root/root/prefix/drive_c/users/*/AppData/Roaming/orogen"):
            shutil.rmtree(saved)
        with wine_window(game, release.scratch(name), *WINDOW, env={"WGPU_BACKEND": backend}) as window:
            window.focus(name)
            play(release, name, backend, window)
    return "all replay on Linux"


def failures(release: Release) -> str:
    """Without Direct3D 12 game.exe draws with Vulkan, and the reverse. Without its pack it shows a message box."""
    game = release.export("template", "windows")
    wine(game / "game.exe", "--size", "160x90", "-o", release.folder / "vulkan.png", env={"WINEDLLOVERRIDES": "d3d12="})
    # Wine's Direct3D needs Vulkan itself, so this copy looks for it under a name that is not there.
    copy = Path(shutil.copytree(game, release.scratch("no-vulkan"))) / "game.exe"
    program = copy.read_bytes()
    require(b"vulkan-1.dll" in program, "game.exe does not name Vulkan's library")
    copy.write_bytes(program.replace(b"vulkan-1.dll", b"vulkan-0.dll"))
    wine(copy, "--size", "160x90", "-o", release.folder / "direct3d.png")
    alone = release.scratch("alone")
    alone.mkdir()
    with wine_window(Path(shutil.copy(game / "game.exe", alone)), release.scratch("box")) as window:
        deadline = time.monotonic() + 60
        while not window.find("Error"):
            require(time.monotonic() < deadline, "there was no message box")
            window.sleep(0.2)
        window.sleep(1)
        window.screenshot(release.folder / "message-box.png")
    return "ok"


def windows_tools(release: Release) -> str:
    """orogen.exe makes, checks, draws and exports a project, and its editor changes, plays and saves it."""
    orogen, folder = release.orogen_for_windows(), release.scratch("windows-tools")
    folder.mkdir()
    env = {"WGPU_BACKEND": "dx12", "OROGEN_PLAYERS": f"Z:{release.orogen.with_name('orogen-players')}"}
    project, size = folder / "언덕 walk", ("--size", "320x180")
    scene = project / "main.json"
    for command in (("new",), ("check",), ("export", "-o", "dist")):
        wine(orogen, command[0], project.name, *command[1:], cwd=folder, env=env)
    wine(folder / "dist/game.exe", *size, "-o", "game.png", cwd=folder, env=env)
    # Direct3D's compiler must see the shaders of each view and of each kind of antialiasing.
    for view in ("albedo", "normal", "depth", "wireframe", "cascades", "shadow-maps", "light-counts"):
        wine(orogen, "render", project.name, *size, "--view", view, "-o", f"{view}.png", cwd=folder, env=env)
    written = json.loads(scene.read_text())
    for kind in ("msaa", "fxaa"):
        for camera in (it["components"]["camera"] for it in written["objects"] if "camera" in it["components"]):
            camera["antialiasing"] = kind
        (project / f"{kind}.json").write_text(json.dumps(written))
        wine(orogen, "render", f"{project.name}\\{kind}.json", *size, "-o", f"{kind}.png", cwd=folder, env=env)

    with wine_window(orogen, folder / "editor", "edit", project, env=env, size=(1440, 900)) as editor:

        def settle(step: str) -> None:
            editor.sleep(20)
            editor.screenshot(release.folder / f"editor-dx12-{step}.png")

        def press(*keys: str) -> None:
            for key in keys:
                run("xdotool", "key", key, env=editor.env)
                editor.sleep(3)

        def added() -> int:
            return len(json.loads(scene.read_text())["objects"]) - len(written["objects"])

        editor.focus(".*Orogen.*")
        settle("opened")
        run("xdotool", "mousemove", "600", "420", "click", "1", env=editor.env)
        settle("selected")
        press("ctrl+d", "ctrl+s")
        wait_until(editor, "the saved copy", lambda: added() > 0)
        press("ctrl+z", "ctrl+s")
        wait_until(editor, "the saved undo", lambda: added() == 0)
        press("ctrl+p")
        settle("playing")
        press("ctrl+p", "ctrl+q")
        wait_until(editor, "the editor's end", lambda: editor.game.poll() == 0)
    return "ok"


def browser(release: Release) -> str:
    """A new project and the demo are played in Chromium. The demo's saved game survives a reload."""
    for name in ("template", "beacons"):
        with browser_tab(release.export(name, "web")) as tab:
            tab.open("record")
            wait_until(tab, "the first frame", lambda: tab.state() == "running")
            play(release, name, "web", tab)
            require(tab.state() == "ended", "the page does not say that the game has ended")
            if name == "beacons":
                tab.open("record")
                wait_until(tab, "the saved game in the next recording", lambda: '"progress"' in tab.recording())
    return "both replay on Linux"


# Plugs in a gamepad that the check can press, and notes the loudest sample that is played.
INSTRUMENTS = """
globalThis.pad = { id: "pad", index: 0, connected: true, mapping: "standard", timestamp: 0, axes: [0, 0, 0, 0],
  buttons: Array.from({ length: 17 }, () => ({ pressed: false, touched: false, value: 0 })) };
navigator.getGamepads = () => [pad];
globalThis.loudest = 0;
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...rest) {
  if (this.context.state === "running") loudest = Math.max(loudest, ...this.buffer.getChannelData(0));
  return start.apply(this, rest);
};
"""


def page(release: Release) -> str:
    """The page has sound, gamepads, pointer lock, full screen and the pixel ratio, and what is saved survives a reload."""
    site = release.export("probe", "web")
    with browser_tab(site, pixel_ratio=2) as tab:

        def expect(condition: str) -> None:
            wait_until(tab, condition, lambda: tab.page.evaluate(condition))

        tab.page.add_init_script(INSTRUMENTS)
        tab.open("record")
        expect(f"document.body.dataset.state == 'running' && orogenPage.canvas().width == {SIZE[0]}")
        require(f"screen {SIZE[0]}" in tab.printed(), "`start` does not see the canvas's size")
        tab.page.set_viewport_size({"width": 150, "height": 100})
        expect("orogenPage.canvas().width == 300 && orogenPage.canvas().height == 200")
        tab.page.mouse.click(20, 80)
        expect("loudest > 0.01 && document.pointerLockElement != null")
        tab.page.evaluate("pad.buttons[0] = { pressed: true, touched: true, value: 1 }")
        wait_until(tab, "the gamepad's button", lambda: "jumped" in tab.printed())
        press(tab, "g")
        press(tab, "f")
        expect("document.fullscreenElement != null && Object.keys(localStorage).length == 2")
        tab.page.evaluate("document.exitPointerLock()")
        wait_until(tab, "the Esc that freed the pointer", lambda: '"Escape"' in tab.recording())
        tab.open()
        wait_until(tab, "the saved game and the setting", lambda: "visit 2, scale 0.5" in tab.printed())
    with browser_tab(site, has_webgpu=False) as tab:
        tab.open()
        tab.page.get_by_text("This game needs WebGPU").wait_for(timeout=30_000)
        tab.screenshot(release.folder / "no-webgpu.png")
    return "ok"


def compare(release: Release, drawn: Path) -> str:
    return run(release.export("gallery", "linux") / "game", drawn, ROOT / "docs/images").strip()


def direct3d_pictures(release: Release) -> str:
    """The examples look as in the manual on Direct3D 12."""
    drawn = release.scratch("direct3d-pictures")
    drawn.mkdir()
    printed = wine(release.export("gallery", "windows") / "game.exe", cwd=drawn, env={"WGPU_BACKEND": "dx12"})
    require("(Dx12)" in printed, printed)
    return compare(release, drawn)


def browser_pictures(release: Release) -> str:
    """The examples look as in the manual in Chromium."""
    drawn = release.scratch("browser-pictures")
    with browser_tab(release.export("gallery", "web")) as tab:
        tab.page.set_viewport_size({"width": 1600, "height": 900})
        tab.open()
        wait_until(tab, "the last picture", lambda: "Drew all" in tab.printed())
        for name in re.findall(r"Drew (\w+\.png)", tab.printed()):
            tab.download(name, drawn)
    return compare(release, drawn)


CHECKS: dict[str, Callable[[Release], str]] = {
    check.__name__: check
    for check in (sizes, replays, windows, failures, windows_tools, browser, page, direct3d_pictures, browser_pictures)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"{', '.join(CHECKS)} (default: all)")
    parser.add_argument(
        "--orogen", type=Path, default=ROOT / "target/release/orogen", help="the program to export with"
    )
    parser.add_argument("--keep", action="store_true", help="use the exports of the last run again")
    options = parser.parse_args()
    if unknown := set(options.checks) - set(CHECKS):
        parser.error(f"there is no check called {unknown.pop()}")
    release = Release(options.orogen.absolute(), ROOT / "target/release-check")
    if not options.keep:
        shutil.rmtree(release.folder, ignore_errors=True)
    release.folder.mkdir(exist_ok=True)
    has_failed = False
    for name in options.checks or CHECKS:
        start = time.monotonic()
        try:
            outcome = CHECKS[name](release)
        except Failure as failure:
            outcome, has_failed = f"FAILED: {failure}", True
        print(f"{name} ({time.monotonic() - start:.0f} s): {outcome}", flush=True)
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
