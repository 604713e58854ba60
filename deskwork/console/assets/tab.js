// One tab's calls to its screen in screen.py. The templates say what they want in attributes:
//   data-action  on a button: call this, with the button's data, and its form if it submits one
//   data-once    on that button: the second half of a double click is ignored
//   data-kept    on a form: its values go with every call, and outlast a reload
//   data-change  on or around a control: call this when it changes, first emptying data-clears
//   data-draft   on a form: what is typed stays under this key until the server says otherwise
//   data-ask     on a box: call this as it is typed in, and put the answer in the next output
const DOUBLE_CLICK_MS = 700, TYPING_MS = 250;
const NO_ANSWER = "The server did not answer, or the entry was too large for it. What you typed is kept: try again.";

class Tab {
  queue = Promise.resolve();
  waiting = 0;
  presses = 0;
  drawn = new WeakMap();

  constructor(name, element, answer) {
    Object.assign(this, { name, answer, root: element.querySelector(".tab") });
    this.status = this.root.querySelector("[role=status]");
    this.root.addEventListener("click", (event) => this.clicked(event), true);
    this.root.addEventListener("submit", (event) => this.submitted(event));
    this.root.addEventListener("input", ({ target }) => this.changed(target));
    this.root.addEventListener("keydown", (event) => this.keyed(event));
    this.restore();
  }

  send({ action, ...data }, entries = []) {
    const key = document.querySelector("#admin-key input")?.value ?? "";
    const given = { ...shelf.read(this.name), ...data };
    return this.answer({ action, token: shelf.visitor(), key, given, entries });
  }

  // One at a time, so that an older answer never lands on a newer one.
  call(data, entries) {
    const presses = this.presses;
    this.root.ariaBusy = ++this.waiting > 0;
    this.queue = this.queue.then(async () => {
      try {
        const update = await this.send(data, entries);
        this.apply(update ?? { parts: {}, status: NO_ANSWER, tone: "problem" });
        if (update?.follow && presses === this.presses) this.call(update.follow);
      } finally {
        this.root.ariaBusy = --this.waiting > 0;
      }
    }).catch(reportError);
    return this.queue;
  }

  apply({ parts, status, tone, reveal, keep, fresh, file }) {
    const focused = this.root.contains(document.activeElement) && document.activeElement.id;
    shelf.add(this.name, keep);
    for (const [id, html] of Object.entries(parts)) this.draw(this.part(id), html, fresh);
    this.restore();
    if (focused) this.part(focused)?.focus({ preventScroll: true });
    this.status.textContent = status;
    this.status.className = tone;
    const shown = reveal && this.root.querySelector(reveal);
    if (shown) widgets.reveal(shown, this.status.offsetHeight);
    if (file) widgets.save(...file);
  }

  part(id) {
    return this.root.querySelector(`#${CSS.escape(id)}`);
  }

  // A part that has not changed keeps its scroll, its sorting and what is unfolded.
  draw(part, html, fresh) {
    if (!part || (this.drawn.get(part) === html && !fresh)) return;
    this.drawn.set(part, html);
    part.innerHTML = html;
    for (const form of part.querySelectorAll("[data-draft]")) {
      const draft = shelf.read("drafts")[form.dataset.draft];
      if (fresh) shelf.keepDraft(form.dataset.draft, widgets.entriesOf(form));
      else if (draft) widgets.fill(form, draft);
    }
    for (const box of part.querySelectorAll("[data-ask]")) if (box.value) this.ask(box);
  }

  restore() {
    const kept = Object.entries(shelf.read(this.name));
    for (const form of this.root.querySelectorAll("[data-kept]")) widgets.fill(form, kept, true);
    widgets.showChosenTool(this.root);
  }

  async ask(box) {
    const q = box.value, update = await this.send({ action: box.dataset.ask, q });
    const output = box.parentNode.querySelector("output");
    if (box.value !== q) return;
    if (update?.parts.found === undefined) output.textContent = update?.status ?? NO_ANSWER;
    else output.innerHTML = update.parts.found;
  }

  // The first click may have redrawn the page, so the second may land on anything.
  clicked(event) {
    const button = event.target.closest("button"), last = this.lastOnce;
    const again = button?.dataset.action === last?.action;
    const near = last && event.detail && Math.hypot(event.screenX - last.x, event.screenY - last.y) < 8;
    if (last && (event.timeStamp - last.at < DOUBLE_CLICK_MS ? again || near : again && last.running)) {
      return event.preventDefault();
    }
    if (!button) return;
    if ("once" in button.dataset) {
      const { timeStamp: at, screenX: x, screenY: y } = event;
      this.lastOnce = { action: button.dataset.action, at, x, y };
    } else this.lastOnce = null;
    if ("sort" in button.dataset) widgets.sort(button);
    else if (button.dataset.tab) deskwork.open(button.dataset.tab, { ...button.dataset });
    else if (button.dataset.action && !(button.form && button.type === "submit")) this.press(button);
  }

  submitted(event) {
    event.preventDefault();
    if (event.submitter) this.press(event.submitter, [...new FormData(event.target)]);
  }

  async press(button, entries) {
    const once = this.lastOnce ?? {};
    this.react();
    this.presses++;
    once.running = true;
    await this.call({ ...button.dataset }, entries);
    once.running = false;
  }

  changed(box) {
    const { form } = box, watcher = box.closest("[data-change]")?.dataset;
    this.lastOnce = null;
    if (form?.dataset.draft) shelf.keepDraft(form.dataset.draft, widgets.entriesOf(form));
    if (form && "kept" in form.dataset) {
      const cleared = (watcher?.clears?.split(" ") ?? []).map((name) => [name, ""]);
      const value = box.type === "checkbox" && !box.checked ? "" : box.value;
      shelf.add(this.name, { ...Object.fromEntries(cleared), [box.name]: value });
    }
    this.restore();
    if (this.typing?.box !== box) this.react();
    clearTimeout(this.typing?.timer);
    this.typing = { box, action: watcher?.change, timer: setTimeout(() => this.react(), TYPING_MS) };
    if (!/text|search/.test(box.type)) this.react();
  }

  // To the last change, once typing pauses or before anything else is done.
  react() {
    const { box, action, timer } = this.typing ?? {};
    clearTimeout(timer);
    this.typing = null;
    if (box?.dataset.ask) this.ask(box);
    else if (action) this.call({ action });
  }

  // A box that may hold several lines needs Ctrl as well, unless it is all that there is to fill in.
  keyed(event) {
    const box = event.target, alone = "alone" in box.dataset && !event.shiftKey;
    if (event.key !== "Enter" || event.isComposing || box.type !== "textarea") return;
    if (!(alone || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    box.form.querySelector("button:not([type])")?.click();
  }
}
