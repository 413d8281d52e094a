// A view is a user and a search. It is kept in the tab's history entry and sent in request bodies,
// so that Back and reload bring it back, and no address or access log holds an id or a query.
const forms = [...document.querySelectorAll(".search form")];
const fields = forms.flatMap((form) => [...form.querySelectorAll("input")]);
const outcome = document.getElementById("outcome");
const context = document.getElementById("context");
const PARTS_OF_A_USER = ["menu", "heading", "sections"];

const typedView = () => Object.fromEntries(fields.map((field) => [field.name, field.value]));
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

let view = typedView();
let drawn = { user: view.user, notice: outcome.textContent };
let requests = new AbortController();

async function post(path, options) {
  const response = await fetch(path, { method: "POST", ...options });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered ${response.status}.`);
}

async function drawPage(user, signal) {
  const response = await post("report", { body: new URLSearchParams({ user }), signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  signal.throwIfAborted();
  for (const id of PARTS_OF_A_USER) document.getElementById(id).replaceWith(page.getElementById(id));
  drawn = { user, notice: page.getElementById("outcome").textContent };
}

async function drawContext({ user, query, budget, now }, signal) {
  const body = JSON.stringify({ query, user: user || null, budget: Number(budget), now: now || null });
  const response = await post("context", { headers: { "Content-Type": "application/json" }, body, signal });
  const { text, memories } = await response.json();
  signal.throwIfAborted();
  const kinds = new Map();
  for (const { kind } of memories) kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
  const made = [...kinds].map(([kind, count]) => `${kind} × ${count}`).join(", ");
  const whose = document.createElement("bdi");
  whose.textContent = user || "no user (shared memory only)";
  const when = now ? `on ${now}` : "now, by the server's clock";
  outcome.replaceChildren("The context for ", whose, `, ${when}: ${made || "empty, since nothing fits"}.`);
  context.textContent = text;
  context.hidden = !text;
}

async function show(wanted, { anew = false } = {}) {
  requests.abort();
  const { signal } = (requests = new AbortController());
  view = wanted;
  for (const field of fields) field.value = view[field.name];
  context.hidden = true;
  outcome.textContent = "Loading…";
  try {
    if (anew || drawn.notice || view.user !== drawn.user) await drawPage(view.user, signal);
    if (view.query && !drawn.notice) await drawContext(view, signal);
    else outcome.textContent = drawn.notice;
  } catch (error) {
    if (signal.aborted) return;
    outcome.textContent = error instanceof TypeError ? "The server did not answer." : error.message;
  }
}

async function restore() {
  // An entry that was just made, as by a link to a section, stays on the present view.
  if (!history.state) return history.replaceState(view, "");
  if (isSame(history.state, view)) return;
  await show(history.state);
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

for (const form of forms) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const wanted = typedView();
    if (!isSame(wanted, view)) history.pushState(wanted, "", location.pathname);
    show(wanted, { anew: form.id === "whose" });
  });
}
addEventListener("popstate", restore);
restore();
