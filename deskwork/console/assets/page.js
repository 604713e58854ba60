// The server cannot know what scheme and path prefix a proxy gave this page, but the browser does.
window.gradio_config.root = location.origin + location.pathname.replace(/\/$/, "");

// Gradio freezes the page if a drop-down's choices shrink while its list is open, so close it first.
window.fetch = ((send) => async (address, options) => {
  const reply = await send(address, options);
  if (String(address).includes("/run/") && (await reply.clone().text()).includes('"choices":')) {
    document.querySelector(".picker input:focus")?.blur();
  }
  return reply;
})(window.fetch);

// What the page does by itself: remembering the visitor, reading forms and saving files.
window.deskwork = {
  // The visitor outlives the tab. The session is the tab's own.
  shelf: (name) => (name === "visitor" ? localStorage : sessionStorage),

  recall(name) {
    try {
      return this.shelf(name).getItem(`deskwork-${name}`) ?? "";
    } catch {
      return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
    }
  },

  keep(name, value) {
    try {
      this.shelf(name).setItem(`deskwork-${name}`, value);
    } catch {
      // A frame whose cookies are blocked has no storage either, but it has its address.
      const kept = new URLSearchParams(location.hash.slice(1));
      kept.set(name, value);
      history.replaceState(null, "", `#${kept}`);
    }
  },

  visitor() {
    const fresh = () => crypto.getRandomValues(new Uint32Array(6)).join("-").padEnd(32, "-");
    const visitor = this.recall("visitor") || fresh();
    this.keep("visitor", visitor);
    return visitor;
  },

  entries(panel) {
    const form = document.querySelector(`#${panel} form`);
    return form ? [...new FormData(form)] : [];
  },

  save(file) {
    if (file) {
      const { name, content } = JSON.parse(file);
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([content]));
      link.download = name;
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    }
    return "";
  },
};
