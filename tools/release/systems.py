"""Runs an exported program on Linux, under Wine and in headless Chromium, behind one interface."""

import functools
import http.server
import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
WINE = ROOT / "scripts/wine"
# Drawing on the CPU, and Microsoft's shader compiler, take minutes.
PATIENCE = 1500
SIZE = (640, 360)


class Failure(Exception):
    """A check that did not hold."""


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Failure(complaint)


def run(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] = {}) -> str:
    """Runs a command, and returns all that it printed."""
    done = subprocess.run(
        command, cwd=cwd, env={**os.environ, **env}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    printed = done.stdout.decode(errors="replace")
    require(done.returncode == 0, f"{' '.join(map(str, command))} ended with {done.returncode}:\n{printed[-4000:]}")
    return printed


class Session(Protocol):
    """A game in its window or page. Keys have X11's names."""

    def printed(self) -> str: ...
    def key(self, name: str, is_down: bool) -> None: ...
    def screenshot(self, file: Path) -> None: ...
    def recording(self) -> str: ...
    def sleep(self, seconds: float) -> None: ...


def wait_until(session: Session, what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        printed = session.printed()
        require(not re.search("^error: |panicked", printed, re.MULTILINE), f"while waiting for {what}:\n{printed}")
        require(time.monotonic() < deadline, f"never saw {what}:\n{printed}")
        session.sleep(0.2)


def frames(session: Session, count: int) -> None:
    """Waits until the game has recorded so many more frames."""
    goal = session.recording().count('"delta"') + count
    wait_until(session, f"frame {goal}", lambda: session.recording().count('"delta"') >= goal)


def press(session: Session, name: str, held_frames: int = 2) -> None:
    session.key(name, True)
    frames(session, held_frames)
    session.key(name, False)


class WineWindow:
    def __init__(self, folder: Path, desktop: Mapping[str, str], game: subprocess.Popen[bytes]) -> None:
        self.folder, self.env, self.game = folder, desktop, game

    def printed(self) -> str:
        return (self.folder / "printed.txt").read_text(errors="replace")

    def key(self, name: str, is_down: bool) -> None:
        run("xdotool", "keydown" if is_down else "keyup", name, env=self.env)

    def screenshot(self, file: Path) -> None:
        run("import", "-window", "root", file, env=self.env)

    def recording(self) -> str:
        file = self.folder / "recording.jsonl"
        return file.read_text() if file.exists() else ""

    def sleep(self, seconds: float) -> None:
        require(self.game.poll() in (None, 0), f"the game ended with {self.game.poll()}:\n{self.printed()}")
        time.sleep(seconds)

    def find(self, title: str) -> str:
        """The id of the window with this title, or nothing."""
        search = ["xdotool", "search", "--onlyvisible", "--name", f"^{title}$"]
        return subprocess.run(search, env=self.env, capture_output=True, text=True, check=False).stdout.strip()

    def focus(self, title: str) -> None:
        wait_until(self, f"a window called {title}", lambda: self.find(title))
        run("xdotool", "windowfocus", self.find(title), "mousemove", "20", "100", env=self.env)


@contextmanager
def wine_desktop(size: tuple[int, int] = SIZE) -> Iterator[dict[str, str]]:
    """Starts an X server, without which Wine has no Vulkan. Gives the environment that names it."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{size[0] + 60}x{size[1] + 80}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        desktop = {"DISPLAY": f":{server.stdout.readline().strip()}"}
        try:
            yield desktop
        finally:
            # Wine's own processes stay with the server that they first saw.
            subprocess.run(
                [WINE, "wineboot", "--kill"], env={**os.environ, **desktop}, capture_output=True, check=False
            )
            server.terminate()


def wine(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] = {}) -> str:
    with wine_desktop() as desktop:
        return run(WINE, *command, cwd=cwd, env={**desktop, **env})


@contextmanager
def wine_window(
    program: Path, scratch: Path, *arguments: str | Path, env: Mapping[str, str] = {}, size: tuple[int, int] = SIZE
) -> Iterator[WineWindow]:
    """Starts a program with `scratch` as its working directory."""
    scratch.mkdir(parents=True)
    with wine_desktop(size) as desktop, (scratch / "printed.txt").open("w") as printed:
        game = subprocess.Popen(
            [WINE, program, *arguments], cwd=scratch, env={**os.environ, **desktop, **env}, stderr=printed
        )
        try:
            yield WineWindow(scratch, desktop, game)
        finally:
            game.kill()


class Tab:
    def __init__(self, page: Page, address: str) -> None:
        self.page, self.address = page, address
        self.lines: list[str] = []
        page.on("console", lambda line: self.lines.append(("error: " if line.type == "error" else "") + line.text))
        page.on("pageerror", lambda error: self.lines.append(f"error: {error}"))

    def open(self, query: str = "") -> None:
        self.lines.clear()
        self.page.goto(f"{self.address}?{query}")

    def state(self) -> str:
        return str(self.page.evaluate("document.body.dataset.state"))

    def printed(self) -> str:
        return "\n".join(self.lines)

    def key(self, name: str, is_down: bool) -> None:
        name = {"Return": "Enter", "Down": "ArrowDown", "Up": "ArrowUp", "space": "Space"}.get(name, name)
        (self.page.keyboard.down if is_down else self.page.keyboard.up)(name)

    def screenshot(self, file: Path) -> None:
        self.page.screenshot(path=file)

    def recording(self) -> str:
        return str(self.page.evaluate("new Blob(globalThis.orogenPage?.written.get('recording.jsonl')).text()"))

    def sleep(self, seconds: float) -> None:
        self.page.wait_for_timeout(seconds * 1000)

    def download(self, name: str, folder: Path) -> None:
        """Saves a file that the page offers, as a player would."""
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=f"Save {name}", exact=True).click()
        download.value.save_as(folder / name)
        # Chromium drops downloads beyond ten in a second.
        self.sleep(0.2)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def browser_tab(site: Path, has_webgpu: bool = True, pixel_ratio: float = 1) -> Iterator[Tab]:
    """Serves the folder above `site` as any static host would, and opens an empty tab. WebGPU draws on the CPU."""
    flags = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    flags += ["--disable-gpu-watchdog", f"--force-device-scale-factor={pixel_ratio}"]
    if has_webgpu:
        flags += ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader"]
        flags += ["--use-angle=swiftshader", "--use-webgpu-adapter=swiftshader"]
    handler = functools.partial(QuietHandler, directory=str(site.parent))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        try:
            width, height = (round(side / pixel_ratio) for side in SIZE)
            page = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=pixel_ratio)
            page.set_default_timeout(PATIENCE * 1000)
            yield Tab(page, f"http://127.0.0.1:{server.server_port}/{site.name}/")
        finally:
            browser.close()
            server.shutdown()
