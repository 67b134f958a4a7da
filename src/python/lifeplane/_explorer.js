// The browser's half of the notebook widget: it turns input into commands, and shows the kernel's answers.
// `_explorer.py` describes the exchange. Every text from the kernel is set as text, never as HTML.

/** @typedef {number[]} Pixel An x and a y on the board. */
/** @typedef {[string, ...unknown[]]} Command A method of the kernel's explorer, and its arguments. */
/**
 * @typedef {object} Answer
 * @property {number} view The view that asked.
 * @property {number} revision It rises with every change of the board or the camera.
 * @property {Record<string, string>} texts
 * @property {string | null} failure
 * @property {number} cellSize In pixels.
 * @property {boolean} isRunning
 * @property {boolean} isBusy Whether a later request may find a new board.
 * @property {string} theme
 * @property {string} still The class of the notebook's still picture.
 */
/** @typedef {(answer: Answer, pictures?: BlobPart[]) => void} Receiver */
/**
 * @typedef {object} Model What is used of anywidget's link to the kernel.
 * @property {(name: "_height") => number} get
 * @property {(message: object) => void} send
 * @property {(event: string, receiver: Receiver) => void} on
 * @property {(event: string, receiver: Receiver) => void} off
 */

// These times, in milliseconds, and distances, in pixels, are judgements.
/** The least time between requests while nothing but playing needs one: half of the shortest frame. */
const POLL_TIME = 15;
/** After this long without an answer, the view says that it is waiting. */
const PATIENCE = 1500;
/** The notebook's still picture is at most this far behind the view. */
const STILL_DELAY = 1000;
/** The time between checks of the page's theme. */
const THEME_CHECK_TIME = 500;
/** A press that moves no further than this is a click. */
const CLICK_DISTANCE = 4;
/** The wheel's travel for one level of zoom. It is about a notch of a mouse. */
const WHEEL_STEP = 50;
/** An arrow key pans by this share of the height. */
const PAN_SHARE = 1 / 4;

/** @type {Record<string, number[]>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, Command>} The other keys, which are those of the terminal viewer. */
const KEYS = {
  " ": ["command", "play or pause"],
  n: ["command", "step"],
  N: ["command", "step back"],
  r: ["command", "reset"],
  "+": ["command", "faster"],
  "=": ["command", "faster"],
  "-": ["command", "slower"],
  f: ["command", "fit"],
  i: ["zoom", -1, null],
  o: ["zoom", 1, null],
  u: ["command", "undo"],
  U: ["command", "redo"],
};
const HINT = "Drag to pan, scroll to zoom, click to flip a cell.";
const KEYBOARD_HINT =
  "Arrows pan, with Shift by one cell. x flips the marked cell. Space plays, and n steps.";

const PAGE = `
  <div class="lifeplane-bar">
    <button value=" " class="lifeplane-play" title="Play or pause (space)">Play</button>
    <button value="N" title="Step back (N)">Back</button>
    <button value="n" title="Step (n)">Step</button>
    <button value="r" title="Back to the last earlier edit, or to the start (r)">Reset</button>
    <span class="lifeplane-group">
      <button value="-" aria-label="Slower" title="Slower (-)">&minus;</button>
      <span data-text="speed" title="Generations a second"></span>
      <button value="+" aria-label="Faster" title="Faster (+)">+</button>
    </span>
    <input aria-label="Go to generation" placeholder="Go to generation" spellcheck="false"
      title="Such as 500, 1e9, 2^40, +30 or -30 (g)">
    <span class="lifeplane-group">
      <button value="i" title="Zoom in (i)">Zoom in</button>
      <button value="o" title="Zoom out (o)">Zoom out</button>
      <button value="f" title="Show the whole pattern (f)">Fit</button>
    </span>
    <button value="u" title="Undo (u), or redo (U)">Undo</button>
  </div>
  <div class="lifeplane-board" tabindex="0" role="application" aria-label="Life board. ${KEYBOARD_HINT}">
    <canvas></canvas>
    <div class="lifeplane-marker"></div>
  </div>
  <div class="lifeplane-bar lifeplane-status">
    <b data-text="name"></b>
    <span data-text="generation"></span>
    <span data-text="population"></span>
    <span data-text="scale"></span>
    <span data-text="pointer"></span>
  </div>
  <div class="lifeplane-message" role="status"></div>
  <style></style>`;

/** One place in a notebook where the widget is shown. It waits for each answer before it asks again. */
class View {
  id = Math.random();
  /** @type {Command[]} */
  commands = [];
  /** @type {Pixel | null} The pixel whose cell the status names. */
  pointer = null;
  /** The revision of the latest answer. */
  revision = Infinity;
  cellSize = 1;
  /** Whether the picture must be drawn again, even if the revision is the same. */
  isOutdated = true;
  /** The page's theme at the latest request. */
  pageTheme = "";
  isWaiting = false;
  /** Whether another request is due as soon as the present one is answered. */
  isBehind = false;
  isClosed = false;
  /** Whether an update of the still picture has been scheduled. */
  isStillDue = false;
  /** @type {string | null} */
  failure = null;
  /** @type {Record<string, number>} */
  timers = {};
  requestedAt = 0;

  /** @param {Model} model @param {HTMLElement} element */
  constructor(model, element) {
    this.model = model;
    this.element = element;
    this.height = model.get("_height");
    this.root = document.createElement("div");
    this.root.className = "lifeplane-explorer";
    // Until a kernel answers, the notebook's still picture shows instead.
    this.root.hidden = true;
    this.root.innerHTML = PAGE;
    this.board = this.part(".lifeplane-board");
    this.board.style.height = `${this.height}px`;
    element.classList.add("lifeplane-host");
    element.append(this.root);
  }

  /** @param {string} selector */
  part(selector) {
    return /** @type {HTMLElement} */ (this.root.querySelector(selector));
  }

  get width() {
    return this.element.clientWidth;
  }

  /** The middle of the cell that the keyboard flips. */
  get marker() {
    const size = this.cellSize;
    return [this.width, this.height].map((side) => Math.floor((Math.floor(side / 2 / size) + 0.5) * size));
  }

  /**
   * Queues a command. Drags that follow each other become one.
   * @param {Command} command
   */
  send(command) {
    const last = this.commands.at(-1);
    if (command[0] === "drag" && last?.[0] === "drag" && String(last[2]) === String(command[1])) {
      last[2] = command[2];
    } else {
      this.commands.push(command);
    }
    this.failure = null;
    this.request();
  }

  redraw() {
    this.isOutdated = true;
    this.request();
  }

  request() {
    // An output that is not laid out has no width. It asks again when it gets one.
    this.isBehind = this.isWaiting || this.width === 0;
    if (this.isBehind || this.isClosed) return;
    this.isWaiting = true;
    this.requestedAt = performance.now();
    this.pageTheme = themeOf(this.element);
    const { id: view, width, pointer, pageTheme: theme } = this;
    const drawn = this.isOutdated ? null : this.revision;
    this.model.send({ view, width, pointer, drawn, theme, commands: this.commands.splice(0) });
    this.isOutdated = false;
    this.later("patience", PATIENCE, () => {
      this.say("Waiting for the kernel. If it was restarted, run the cell again.");
      // The answer may have been lost with the connection, so the next input asks again.
      this.isWaiting = false;
    });
  }

  /** @param {Answer} answer @param {BlobPart[]} pictures */
  async receive(answer, [png]) {
    if (answer.view !== this.id) {
      // Another view of the same widget has changed the board or the camera.
      if (answer.revision > this.revision) this.request();
      return;
    }
    clearTimeout(this.timers.patience);
    if (png) await this.draw(png);
    this.revision = answer.revision;
    this.cellSize = answer.cellSize;
    this.failure = answer.failure ?? this.failure;
    this.showStatus(answer);
    this.isWaiting = false;
    if (this.isBehind) {
      this.request();
    } else if (answer.isBusy) {
      // A hidden tab gets no animation frames, so it does not play.
      const wait = POLL_TIME - (performance.now() - this.requestedAt);
      this.later("poll", wait, () => requestAnimationFrame(() => this.request()));
    }
  }

  /** @param {BlobPart} png */
  async draw(png) {
    const picture = await createImageBitmap(new Blob([png], { type: "image/png" }));
    const canvas = /** @type {HTMLCanvasElement} */ (this.part("canvas"));
    canvas.width = picture.width;
    canvas.height = picture.height;
    canvas.getContext("2d")?.drawImage(picture, 0, 0);
    picture.close();
    if (this.isStillDue) return;
    this.isStillDue = true;
    this.later("still", STILL_DELAY, () => {
      this.isStillDue = false;
      this.model.send({ keep: true });
    });
  }

  /** @param {Answer} answer */
  showStatus({ texts, isRunning, theme, still, cellSize }) {
    for (const [name, text] of Object.entries(texts)) {
      this.part(`[data-text=${name}]`).textContent = text;
    }
    this.part(".lifeplane-play").textContent = isRunning ? "Pause" : "Play";
    const [left, top] = this.marker.map((at) => `${at}px`);
    Object.assign(this.part(".lifeplane-marker").style, { left, top, width: `${cellSize}px` });
    this.say(this.failure ?? (this.board.classList.contains("lifeplane-keyed") ? KEYBOARD_HINT : HINT));
    this.root.dataset.theme = theme;
    if (this.root.hidden) {
      this.part("style").textContent = `.${still} { display: none }`;
      this.root.hidden = false;
    }
  }

  /** @param {string} message */
  say(message) {
    const line = this.part(".lifeplane-message");
    // A screen reader would announce even the same text again.
    if (line.textContent !== message) line.textContent = message;
    line.classList.toggle("lifeplane-failure", message === this.failure);
  }

  /**
   * Runs `job` after `time`, in place of any job of the same name that has not run yet.
   * @param {string} name @param {number} time @param {() => void} job
   */
  later(name, time, job) {
    clearTimeout(this.timers[name]);
    if (!this.isClosed) this.timers[name] = setTimeout(job, time);
  }

  close() {
    this.isClosed = true;
    Object.values(this.timers).forEach(clearTimeout);
    this.root.remove();
    this.model.send({ closed: true });
  }
}

/**
 * Every front end sets the colour of text, so light text means a dark page.
 * @param {HTMLElement} element
 */
function themeOf(element) {
  const { color } = getComputedStyle(element);
  const [red, green, blue] = color.match(/[\d.]+/g)?.map(Number) ?? [0, 0, 0];
  return red + green + blue > (3 * 255) / 2 ? "dark" : "light";
}

/** @param {View} view */
function listenToPointer(view) {
  const { board } = view;
  /** @param {MouseEvent} event */
  const pixelOf = (event) => {
    const box = board.getBoundingClientRect();
    // Only some events give fractions of a pixel, so those are dropped first.
    /** @type {(at: number, start: number, side: number) => number} */
    const within = (at, start, side) => Math.max(0, Math.min(Math.floor(at) - Math.round(start), side - 1));
    return [within(event.clientX, box.left, view.width), within(event.clientY, box.top, view.height)];
  };
  /** @type {{ at: Pixel, isDrag: boolean } | null} */
  let press = null;
  let wheelTravel = 0;

  board.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    board.setPointerCapture(event.pointerId);
    board.classList.remove("lifeplane-keyed");
    press = { at: pixelOf(event), isDrag: false };
  });
  board.addEventListener("pointermove", (event) => {
    const [x, y] = pixelOf(event);
    view.pointer = [x, y];
    if (press) press.isDrag ||= Math.hypot(x - press.at[0], y - press.at[1]) > CLICK_DISTANCE;
    if (!press?.isDrag) return view.request();
    view.send(["drag", press.at, view.pointer]);
    press.at = view.pointer;
  });
  board.addEventListener("pointerup", () => {
    if (press && !press.isDrag) view.send(["flip", press.at]);
  });
  board.addEventListener("lostpointercapture", () => {
    press = null;
  });
  board.addEventListener("pointerleave", () => {
    view.pointer = null;
    view.request();
  });
  /** @param {WheelEvent} event */
  const zoom = (event) => {
    event.preventDefault();
    const isInPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
    wheelTravel += isInPixels ? event.deltaY : Math.sign(event.deltaY) * WHEEL_STEP;
    if (Math.abs(wheelTravel) < WHEEL_STEP) return;
    view.send(["zoom", Math.sign(wheelTravel), pixelOf(event)]);
    wheelTravel = 0;
  };
  board.addEventListener("wheel", zoom, { passive: false });
}

/**
 * Shortcuts such as Ctrl-S and Shift-Enter keep their meaning while the view has the focus.
 * @param {KeyboardEvent} event
 */
function isForNotebook({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  return ctrlKey || metaKey || altKey || (shiftKey && key === "Enter");
}

/** @param {View} view */
function listenToControls(view) {
  const { root, board } = view;
  const input = /** @type {HTMLInputElement} */ (view.part("input"));
  /** @type {(event: KeyboardEvent) => Command | undefined} */
  const commandFor = ({ key, shiftKey }) => {
    const { marker } = view;
    if (key === "x") return ["flip", marker];
    if (!(key in DIRECTIONS)) return KEYS[key];
    const distance = shiftKey ? view.cellSize : Math.round(view.height * PAN_SHARE);
    return ["drag", marker.map((at, axis) => Math.max(0, at + DIRECTIONS[key][axis] * distance)), marker];
  };

  for (const button of root.querySelectorAll("button")) {
    button.addEventListener("click", () => view.send(KEYS[button.value]));
  }
  // After any click the keys work the board, and neither repeat a button nor reach the notebook. A button
  // that the keyboard presses has a `detail` of 0, and keeps the focus.
  root.addEventListener("click", (event) => {
    if (event.detail > 0 && event.target !== input) board.focus({ preventScroll: true });
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.stopPropagation();
    if (event.key === "Enter" && input.value.trim()) view.send(["go_to", input.value]);
    input.value = "";
    board.focus();
  });
  root.addEventListener("keydown", (event) => {
    const isForButton =
      event.target instanceof HTMLButtonElement && (event.key === " " || event.key === "Enter");
    if (event.target === input || isForButton || isForNotebook(event)) return;
    const command = commandFor(event);
    if (event.key === "g") {
      input.focus();
    } else if (command) {
      board.classList.add("lifeplane-keyed");
      view.pointer = view.marker;
      view.send(command);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  });
}

/** @param {{ model: Model, el: HTMLElement }} widget */
function render({ model, el: element }) {
  const view = new View(model, element);
  /** @type {Receiver} */
  const receive = (answer, pictures) => view.receive(answer, pictures ?? []);
  model.on("msg:custom", receive);
  listenToPointer(view);
  listenToControls(view);
  // JupyterLab takes a key as its own shortcut, such as x to cut the cell, unless the focused element has this
  // attribute. The window sees each key before JupyterLab does.
  /** @param {KeyboardEvent} event */
  const claimKey = (event) =>
    view.root.querySelector(":focus")?.toggleAttribute("data-lm-suppress-shortcuts", !isForNotebook(event));
  window.addEventListener("keydown", claimKey, true);
  // The observer also fires once at the start, which sends the first request.
  const sizeObserver = new ResizeObserver(() => view.redraw());
  sizeObserver.observe(element);
  // No event says that the page's theme has changed.
  const themeCheck = setInterval(
    () => view.pageTheme !== themeOf(element) && view.redraw(),
    THEME_CHECK_TIME,
  );
  return () => {
    window.removeEventListener("keydown", claimKey, true);
    clearInterval(themeCheck);
    sizeObserver.disconnect();
    model.off("msg:custom", receive);
    view.close();
  };
}

export default { render };
