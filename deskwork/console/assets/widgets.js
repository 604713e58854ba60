// What a tab's parts do without the server.
const widgets = {
  showChosenTool(root) {
    const tool = root.querySelector("[name=tool]")?.value;
    for (const set of root.querySelectorAll("[data-tool]")) {
      set.hidden = set.disabled = set.dataset.tool !== tool;
    }
  },

  // Every control, the hidden tools' too, in the order of the form.
  entriesOf: (form) =>
    [...form.elements]
      .filter((box) => box.name && (box.checked || !/checkbox|radio/.test(box.type)))
      .map((box) => [box.name, box.value]),

  // `only` limits it to the controls that the entries name.
  fill(form, entries, only) {
    for (const box of form.elements) {
      const values = entries.filter(([name]) => name === box.name).map(([, value]) => value);
      if (!box.name || (only && !values.length)) continue;
      if (/checkbox|radio/.test(box.type)) box.checked = values.includes(box.value);
      else if (!box.options) box.value = values[0] ?? "";
      else if ([...box.options].some((o) => o.value === values[0] && !o.disabled)) box.value = values[0];
      if (box.value && box.type !== "checkbox") box.closest(".spare")?.setAttribute("open", "");
    }
  },

  // Each tbody is one item, and its first row holds the cells.
  sort(button) {
    const header = button.closest("th"), table = header.closest("table");
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentNode.cells) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const text = (body) => body.rows[0].cells[header.cellIndex].textContent.trim().replace(/[$,%]/g, "");
    const compare = (a, b) => a - b || a.localeCompare(b, "en", { numeric: true });
    table.append(...[...table.tBodies].sort((a, b) => sign * compare(text(a), text(b))));
  },

  // `covered` is the height of the status line, which lies over the foot of the window.
  reveal(element, covered) {
    const { top, bottom, height } = element.getBoundingClientRect();
    const room = innerHeight - covered - 8;
    if (top >= 0 && (bottom <= room || (height > room && top < room / 2))) return;
    element.style.scrollMargin = `8px 0 ${Math.max(8, covered - 32)}px`;
    element.scrollIntoView({ block: height > room || top > room ? "start" : "nearest" });
  },

  save(name, text) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text]));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  },
};
