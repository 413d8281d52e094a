"use strict";

// A map and the list beside it: opening an entry lights its shapes, and a shape opens its entry.
for (const explorer of document.querySelectorAll(".explorer")) {
  const entries = explorer.querySelector(".entries");
  const shapes = explorer.querySelectorAll("[data-lit]");

  const choose = (entry) => {
    entries.querySelector(".chosen")?.classList.remove("chosen");
    entry?.classList.add("chosen");
    for (const shape of shapes) {
      shape.classList.toggle("dim", !!entry && !shape.dataset.lit.split(" ").includes(entry.id));
    }
  };

  entries.addEventListener("click", (event) => {
    const entry = event.target.closest("summary")?.parentElement;
    // The click has yet to toggle it, so an open entry is being closed.
    if (entry) choose(entry.open ? entry.parentElement.closest("details") : entry);
  });

  explorer.querySelector("svg").addEventListener("click", (event) => {
    const entry = document.getElementById(event.target.dataset.open);
    choose(entry);
    if (!entry) return;
    for (let each = entry; each; each = each.parentElement.closest("details")) each.open = true;
    entries.scrollTop += entry.getBoundingClientRect().top - entries.getBoundingClientRect().top - 60;
  });
}

const ask = document.getElementById("ask");
let searches = 0;

async function fetchContext() {
  const { query, budget, now } = ask.elements;
  const response = await fetch("context", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({
      query: query.value,
      user: ask.dataset.user || null,
      budget: budget.valueAsNumber,
      now: now.value || null,
    }),
  });
  const found = await response.json();
  if (!response.ok) return { status: found.detail };
  const kinds = new Map();
  for (const { kind } of found.memories) kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
  const made = [...kinds].map(([kind, count]) => `${kind} × ${count}`).join(", ");
  return { text: found.text, status: made ? `Made of: ${made}.` : "Nothing fits: the context is empty." };
}

ask?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const search = ++searches;
  const outcome = document.getElementById("outcome");
  const context = document.getElementById("context");
  outcome.textContent = "Searching…";
  const { text, status } = await fetchContext().catch(() => ({ status: "The server did not answer." }));
  if (search !== searches) return;
  outcome.textContent = status;
  context.textContent = text ?? "";
  context.hidden = !text;
});
