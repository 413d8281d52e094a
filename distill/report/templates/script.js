"use strict";

// A map and the list beside it: opening an entry lights its shapes, and a shape opens its entry.
function chooseEntry(explorer, entry) {
  explorer.querySelector(".chosen")?.classList.remove("chosen");
  entry?.classList.add("chosen");
  for (const shape of explorer.querySelectorAll("[data-lit]")) {
    shape.classList.toggle("dim", !!entry && !shape.dataset.lit.split(" ").includes(entry.id));
  }
}

function revealEntry(entry) {
  const entries = entry.closest(".entries");
  for (let each = entry; each; each = each.parentElement.closest("details")) each.open = true;
  entries.scrollTop += entry.getBoundingClientRect().top - entries.getBoundingClientRect().top - 60;
}

// On the document, since the live page replaces its sections.
document.addEventListener("click", ({ target }) => {
  const explorer = target.closest(".explorer");
  if (!explorer) return;
  if (target.closest("svg")) {
    const entry = document.getElementById(target.dataset.open);
    chooseEntry(explorer, entry);
    if (entry) revealEntry(entry);
  } else if (target.closest("summary")) {
    const entry = target.closest("details");
    // The click has yet to toggle it, so an open entry is being closed.
    chooseEntry(explorer, entry.open ? entry.parentElement.closest("details") : entry);
  }
});
