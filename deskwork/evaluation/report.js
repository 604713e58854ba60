// Lists the episodes a page at a time. A transcript is unpacked only when it is opened.
const PAGE = 50;
const part = (id) => document.getElementById(id);
const { rows, batches, batchSize } = JSON.parse(part("data").textContent);
const episodes = rows.map(([task, seed, score, cause, update, reply], place) => ({
  task, seed, score, cause, update, reply, place,
}));
const figure = (score) => (score === null ? "-" : score.toFixed(3));
const orders = {
  lowest: (a, b) => a.score - b.score,
  highest: (a, b) => b.score - a.score,
  played: (a, b) => a.place - b.place,
};
let page = 0;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

async function unpack(place) {
  const packed = atob(batches[Math.floor(place / batchSize)]);
  const bytes = new Blob([Uint8Array.from(packed, (letter) => letter.charCodeAt(0))]);
  const text = bytes.stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(text).json())[place % batchSize];
}

function transcript({ failure, layers, turns }) {
  const cells = layers.map(([name, value, max, reason]) =>
    element("tr", "",
      element("td", "", name),
      element("td", "", `${figure(value)} of ${figure(max)}`),
      element("td", "words", reason)));
  return element("div", "",
    element("p", "bad", failure ?? ""),
    element("table", "", ...cells),
    ...turns.map(([role, text]) => element("pre", role, text)));
}

function line({ task, seed, score, cause, update, reply, place }) {
  const where = `seed ${seed}${update === null ? "" : `, update ${update}`}, ${cause}`;
  const details = element("details", "", element("summary", "",
    element("b", "", figure(score)), ` ${task} `, element("span", "dim", where), " ",
    element("code", "", reply)));
  const fill = async () => details.append(transcript(await unpack(place)));
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

function show(wanted) {
  const [task, cause, words, order] = ["task", "cause", "words", "order"].map((id) => part(id).value);
  const matching = episodes
    .filter((each) => (!task || each.task === task) && (!cause || each.cause === cause))
    .filter((each) => `seed ${each.seed}, ${each.reply}`.toLowerCase().includes(words.toLowerCase()))
    .sort(orders[order]);
  page = wanted;
  const [start, end] = [page * PAGE, Math.min(matching.length, (page + 1) * PAGE)];
  part("list").replaceChildren(...matching.slice(start, end).map(line));
  part("count").textContent = end ? `${start + 1} to ${end} of ${matching.length}` : "No match";
  part("earlier").disabled = !page;
  part("later").disabled = end === matching.length;
}

part("filter").addEventListener("input", () => show(0));
part("earlier").addEventListener("click", () => show(page - 1));
part("later").addEventListener("click", () => show(page + 1));
for (const link of document.querySelectorAll("[data-cause]")) {
  link.addEventListener("click", () => {
    part("cause").value = link.dataset.cause;
    part("task").value = part("words").value = "";
    show(0);
  });
}
show(0);
