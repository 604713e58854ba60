// Runs once for each panel. Gradio supplies element, trigger, server and watch.
const all = (selector) => element.querySelectorAll(selector);
let typing;

function showChosenTool() {
  const tool = element.querySelector("[name=tool]")?.value;
  for (const form of all("[data-tool]")) form.hidden = form.disabled = form.dataset.tool !== tool;
}

async function checkRule(box) {
  const verdict = box.closest(".field").querySelector("output");
  const text = box.value;
  const { session } = box.form.dataset;
  const found = text.trim() ? await server.check_rule({ session, text }) : {};
  if (box.value !== text) return;
  verdict.textContent = found.parses ? "This parses." : (found.problem ?? "");
  verdict.className = found.parses ? "good" : "problem";
}

function search(box) {
  const words = box.value.toLowerCase().split(/\s+/);
  for (const item of all("[data-searched]")) {
    item.hidden = !words.every((word) => item.textContent.toLowerCase().includes(word));
  }
}

// Gradio patches the markup in place, which would leave what was typed over the new values.
watch("value", () => {
  all("form").forEach((form) => form.reset());
  showChosenTool();
  all("[data-rule]").forEach(checkRule);
  all("[type=search]").forEach(search);
});

element.addEventListener("input", ({ target }) => {
  if (target.name === "tool") showChosenTool();
  if (target.type === "search") search(target);
  if ("rule" in target.dataset) {
    clearTimeout(typing);
    typing = setTimeout(checkRule, 300, target);
  }
});

element.addEventListener("click", ({ target }) => {
  const { event, ...data } = target.closest("button[data-event]")?.dataset ?? {};
  if (event) trigger(event, data);
});

element.addEventListener("submit", (event) => event.preventDefault());
