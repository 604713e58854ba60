// What the browser remembers: the visitor for good, and all else for as long as its tab is open.
const shelf = {
  held: {},
  storage: (name) => (name === "visitor" ? localStorage : sessionStorage),
  address: () => new URLSearchParams(location.hash.slice(1)),

  get(name) {
    try {
      return this.held[name] ?? this.storage(name).getItem(`deskwork-${name}`) ?? "";
    } catch {
      return this.address().get(name) ?? "";
    }
  },

  set(name, value) {
    try {
      this.storage(name).setItem(`deskwork-${name}`, value);
      delete this.held[name];
    } catch {
      // A frame whose cookies are blocked has no storage either, but it has its address.
      this.held[name] = value;
      if (name === "drafts" || name === "open") return;
      const kept = this.address();
      kept.set(name, value);
      history.replaceState(null, "", `#${kept}`);
    }
  },

  read(name) {
    try {
      return { ...JSON.parse(this.get(name)) };
    } catch {
      return {};
    }
  },

  add(name, values) {
    this.set(name, JSON.stringify({ ...this.read(name), ...values }));
  },

  visitor() {
    const fresh = () => crypto.getRandomValues(new Uint32Array(6)).join("-").padEnd(32, "-");
    if (!this.get("visitor")) this.set("visitor", fresh());
    return this.get("visitor");
  },

  // A form's entries by its data-draft, until they are sent. Null forgets them.
  keepDraft(key, entries) {
    const others = Object.entries(this.read("drafts")).filter(([other]) => other !== key);
    const drafts = [...others.slice(-50), ...(entries ? [[key, entries]] : [])];
    this.set("drafts", JSON.stringify(Object.fromEntries(drafts)));
  },
};

// A reload passes through pagehide. A duplicated tab does not, and so finds itself already open.
if (shelf.get("open")) shelf.add("play", { copied: "yes" });
shelf.set("open", "yes");
addEventListener("pageshow", () => shelf.set("open", "yes"));
addEventListener("pagehide", () => shelf.set("open", ""));
