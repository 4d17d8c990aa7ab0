// Downloads an Orogen game, starts it, and gives it access to the browser's APIs.
// The game calls `orogenPage`; its side is orogen-app's host/web/page.rs.
"use strict";

(() => {
  const [canvas, cover, progress, status, again, hint, downloads] =
    ["game", "cover", "progress", "status", "again", "hint", "downloads"].map((id) => document.getElementById(id));
  const query = new URLSearchParams(location.search);
  const versioned = (name) => `./${name}?v=${document.body.dataset.version}`;

  // The loading and error screen

  /** Sets `<body data-state>` to loading, running, ended or failed. A failure is final. */
  function enter(state, text = "") {
    if (document.body.dataset.state === "failed") return;
    document.body.dataset.state = state;
    status.textContent = text;
    cover.hidden = state === "running";
    progress.hidden = state !== "loading";
    again.hidden = state === "loading";
    again.textContent = state === "failed" ? "Try again" : "Play again";
    if (state === "ended" || state === "failed") {
      wantPointer(false);
      if (document.fullscreenElement) document.exitFullscreen();
    }
  }

  function fail(cause) {
    console.error(cause);
    enter("failed", cause);
  }

  again.addEventListener("click", () => location.reload());

  let notice = "";

  function showHint() {
    hint.textContent = notice || (wantsPointer && !hasPointer() ? "Click to play" : "");
    hint.hidden = !hint.textContent;
  }

  function notify(line) {
    notice = line;
    showHint();
    setTimeout(() => ((notice = ""), showHint()), 10000);
  }

  // Pointer lock

  let wantsPointer = false;
  const hasPointer = () => document.pointerLockElement === canvas;

  function lockPointer() {
    // The browser refuses unless the player has just clicked or pressed a key. The next click tries again.
    if (wantsPointer && !hasPointer()) canvas.requestPointerLock()?.catch(() => {});
  }

  function wantPointer(isWanted) {
    wantsPointer = isWanted;
    lockPointer();
    if (!isWanted && hasPointer()) document.exitPointerLock();
    showHint();
  }

  canvas.addEventListener("click", lockPointer);
  document.addEventListener("pointerlockchange", () => {
    if (hasPointer() && !wantsPointer) document.exitPointerLock();
    // The browser swallows the Esc that frees the pointer, but a game needs that key to open its menu.
    if (!hasPointer() && wantsPointer && document.hasFocus()) {
      for (const type of ["keydown", "keyup"]) canvas.dispatchEvent(new KeyboardEvent(type, { key: "Escape", code: "Escape" }));
    }
    showHint();
  });
  // In an iframe, as on itch.io, the game gets keys only while it has the focus.
  window.addEventListener("focus", () => canvas.focus());

  // Files

  const downloaded = new Map();
  const written = new Map();

  function appendToFile(name, bytes) {
    if (!written.has(name)) {
      written.set(name, []);
      const button = downloads.appendChild(document.createElement("button"));
      button.textContent = `Save ${name}`;
      button.addEventListener("click", () => {
        const href = URL.createObjectURL(new Blob(written.get(name)));
        Object.assign(document.createElement("a"), { href, download: name }).click();
        setTimeout(() => URL.revokeObjectURL(href), 60000);
        canvas.focus();
      });
    }
    // `bytes` is a view of the game's memory.
    written.get(name).push(bytes.slice());
  }

  const sizes = JSON.parse(document.body.dataset.sizes);

  /** Fetches a file from beside the page, and updates the progress bar. A host may report the gzipped length. */
  async function fetchFile(name, type = "application/octet-stream") {
    const response = await fetch(versioned(encodeURIComponent(name))).catch((error) => ({ statusText: error.message }));
    if (!response.ok) throw new Error(`${name} could not be downloaded (${response.status ?? response.statusText}).`);
    const count = new TransformStream({
      transform(chunk, stream) {
        progress.value += name in sizes ? chunk.length : 0;
        stream.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(count), { headers: { "Content-Type": type } });
  }

  async function download(name) {
    downloaded.set(name, new Uint8Array(await (await fetchFile(name)).arrayBuffer()));
  }

  // The game

  /** `?record&frames=60` becomes `--record recording.jsonl --frames 60`. Hosts add keys of their own. */
  function commandLine() {
    const options = ["input", "frames", "size", "output"].filter((key) => query.has(key));
    return options
      .flatMap((key) => [`--${key}`, query.get(key)])
      .concat(query.has("hash") ? ["--hash"] : [], query.has("record") ? ["--record", "recording.jsonl"] : []);
  }

  globalThis.orogenPage = {
    canvas: () => canvas,
    commandLine,
    fileLength: (name) => downloaded.get(name)?.length,
    readFile: (name, start, end) => downloaded.get(name).subarray(start, end),
    appendToFile,
    written,
    wantPointer,
    maySound: () => navigator.userActivation.hasBeenActive,
    log: (level, line) => (({ ERROR: console.error, WARN: console.warn })[level] ?? console.log)(line),
    notify,
    show() {
      if (document.body.dataset.state === "loading") enter("running");
      canvas.focus();
    },
    end: () => enter("ended", "The game has ended."),
    fail: (cause) => fail(`The game has stopped: ${cause}`),
  };

  /** Says why this page cannot run a game, if it cannot. */
  async function obstacle() {
    if (location.protocol === "file:") {
      return "A browser cannot run this game from a file. Put its folder on a web server, or use `orogen run --web`.";
    } else if (!window.isSecureContext) {
      return "This game needs WebGPU, which browsers offer only to pages whose address starts with https.";
    } else if (!navigator.gpu) {
      return "This game needs WebGPU, which this browser does not have. Try a recent Chrome, Edge, Firefox or Safari.";
    } else if (!(await navigator.gpu.requestAdapter())) {
      return "This game needs WebGPU, and this browser offers no GPU through it. Switch on its hardware acceleration, or try another browser.";
    }
  }

  async function start() {
    enter("loading", "Loading");
    const cause = await obstacle();
    if (cause) return fail(cause);
    progress.value = 0;
    progress.max = sizes["game_bg.wasm"] + sizes["game.pack"];
    const [bindings, module] = await Promise.all([
      import(versioned("game.js")),
      WebAssembly.compileStreaming(fetchFile("game_bg.wasm", "application/wasm")),
      ...["game.pack", ...query.getAll("input")].map(download),
    ]);
    enter("loading", "Starting");
    progress.removeAttribute("value");
    // Starting blocks the page, so let it draw the message above first.
    await new Promise((resolve) => setTimeout(resolve, 30));
    await bindings.default({ module_or_path: module });
  }

  // A trap in the program, such as when memory runs out, bypasses the program's own error reporting.
  window.addEventListener("error", ({ error }) => error instanceof WebAssembly.RuntimeError && orogenPage.fail(error.message));
  start().catch((error) => fail(`The game could not be loaded: ${error.message}`));
})();
