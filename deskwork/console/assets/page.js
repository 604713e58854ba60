// The server cannot know what scheme and path prefix a proxy gave this page, but the browser does.
window.gradio_config.root = location.origin + location.pathname.replace(/\/$/, "");

// What Gradio's components call. Gradio draws a tab when it is first opened.
window.deskwork = {
  tabs: {},
  last: shelf.get("tab"),

  attach(name, element, answer) {
    (this.tabs[name] = new Tab(name, element, answer)).call({ action: "show" });
  },

  opened(name) {
    shelf.set("tab", name);
    this.tabs[name]?.call({ action: "show" });
  },

  open(name, kept) {
    shelf.add(name, kept);
    document.getElementById(`${name}-tab-button`)?.click();
  },

  reopen() {
    if (this.last) this.open(this.last);
  },
};

// What a key opened must close with it, in every tab.
const rekeying = { keydown: (e) => e.key === "Enter", input: (e) => !e.target.value, change: () => true };
for (const [kind, counts] of Object.entries(rekeying)) {
  addEventListener(kind, (event) => {
    if (!event.target.closest?.("#admin-key") || !counts(event)) return;
    const key = event.target.value;
    if (key === deskwork.key && kind === "change") return;
    deskwork.key = key;
    for (const tab of Object.values(deskwork.tabs)) tab.call({ action: "show" });
  }, true);
}
