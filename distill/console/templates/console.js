// Follows the report's script, which makes its maps work.
const REFRESH_MS = 1000;

// A whole bar or clause leads where its label does, and a disc to its topic.
document.addEventListener("click", ({ target }) => {
  if (target.closest("a")) return;
  const row = target.closest(".clause") ?? target.closest(".bars > span")?.previousElementSibling;
  row?.querySelector("a")?.click();
  const addresses = target.closest("[data-addresses]")?.dataset.addresses;
  if (addresses && target.dataset.open) location.assign(JSON.parse(addresses)[target.dataset.open]);
});

function linkEntries() {
  const addresses = JSON.parse(document.querySelector("[data-addresses]")?.dataset.addresses ?? "{}");
  for (const [id, href] of Object.entries(addresses)) {
    const title = document.querySelector(`#${id} > summary bdi`);
    title.replaceChildren(Object.assign(document.createElement("a"), { href, textContent: title.textContent }));
  }
}

// While the server is still working on a part of the page, ask for that part again.
async function refresh() {
  const unfinished = document.querySelectorAll("[data-unfinished]");
  if (!unfinished.length) return linkEntries();
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  const html = await fetch(location.pathname).then((answer) => answer.text(), () => "");
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const old of unfinished) {
    const fresh = page.getElementById(old.id);
    // When a run has ended, all of the page is out of date.
    const hasEnded = old.id === "progress" && !fresh?.hasAttribute("data-unfinished");
    if (!fresh || hasEnded) return location.reload();
    old.replaceWith(fresh);
  }
  refresh();
}
refresh();

document.querySelector("[data-reveal] .quoted")?.scrollIntoView({ block: "nearest" });

const label = document.getElementById("label");
const isCase = label?.elements.is_case;

function press(control) {
  if (control.matches("a, [type=checkbox]")) return control.click();
  if (isCase) isCase.checked = true; // whoever gives a value takes it for a case
  if (control.matches("select")) control.selectedIndex = (control.selectedIndex + 1) % control.length;
  else {
    control.focus();
    control.select();
  }
}

if (label) {
  label.addEventListener("input", ({ target }) => {
    if (isCase && target !== isCase) isCase.checked = true;
  });
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (key === "Escape") return target.blur();
    const control = [...label.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
    if (key === "Enter" && !target.matches("a, summary")) {
      event.preventDefault();
      // A key that is held down must not label conversations that nobody has seen.
      if (!event.repeat) label.requestSubmit();
    } else if (control && !target.matches("input:not([type=checkbox]), select")) {
      event.preventDefault();
      if (!event.repeat) press(control);
    }
  });
}
