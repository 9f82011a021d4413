// Joins the controls and the keys to what they do.

let lastQuery = null;
let match = 0;
/** Whether the focus is where Tab put it, and not where a click left it. */
let isTabbing = false;

function find(query) {
  const isSame = query === lastQuery && now.matches.length;
  if (!isSame) now.matches = query ? matching(query) : [];
  const count = now.matches.length;
  [lastQuery, match] = [query, isSame ? (match + 1) % count : 0];
  byId("found").textContent = count ? `${number(match + 1)} of ${number(count)}` : query && "no match";
  if (count) jump(now.matches[match]);
  refresh(false);
}

function forgetMatches() {
  now.matches = [];
  byId("found").textContent = "";
  refresh(false);
}

function colorBy(place) {
  byId("coloring").selectedIndex = place;
  now.coloring = data.colorings[place];
  if (size) showState();
  refresh(true);
}

function showSolution() {
  now.showsSolution = !now.showsSolution;
  showState();
}

const stepTo = search ? showStep : goAlong;
const stepBy = (way) => () => (search || !byId("show-solution").hidden) && stepTo((search ? now.step : route().behind) + way);
const press = (id) => () => size && !byId(id).hidden && byId(id).click();
const BUTTONS = {
  undo,
  hint,
  restart,
  fit,
  here: () => size && zoomHere(),
  back: stepBy(-1),
  next: stepBy(1),
  more: () => byId("more").setAttribute("aria-expanded", byId("more").getAttribute("aria-expanded") === "false"),
  "zoom-in": () => zoomBy(1.5),
  "zoom-out": () => zoomBy(1 / 1.5),
  "show-solution": showSolution,
  "copy-link": copyLink,
  "save-picture": savePicture,
};
const KEYS = {
  u: press("undo"),
  h: press("hint"),
  r: press("restart"),
  s: press("show-solution"),
  n: press("next"),
  f: press("next"),
  p: press("back"),
  b: press("back"),
  z: press("here"),
  0: fit,
  "+": press("zoom-in"),
  "=": press("zoom-in"),
  "-": press("zoom-out"),
  c: () => colorBy((byId("coloring").selectedIndex + 1) % data.colorings.length),
  "/": () => {
    byId("more").setAttribute("aria-expanded", true);
    byId("find").select();
  },
  arrowleft: () => pan(80, 0),
  arrowright: () => pan(-80, 0),
  arrowup: () => pan(0, 80),
  arrowdown: () => pan(0, -80),
};

/** What a presenter's clicker sends, and which way each key steps through a search. */
const CLICKER = { " ": 1, pagedown: 1, arrowright: 1, pageup: -1, arrowleft: -1 };

/** The way that a key steps, or 0 if it has another job. */
function clickerStep(event, key) {
  if (!search || !(key in CLICKER)) return 0;
  const isForControl = isTabbing && event.target.matches(key === " " ? "button, select" : "select");
  if (isForControl) return 0;
  if (!event.shiftKey) return CLICKER[key];
  return key === " " ? -1 : 0; // with Shift, the arrows pan
}

document.onpointerdown = () => {
  isTabbing = false;
};
document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  if (key === "tab") isTabbing = true;
  if (key === "escape") canvas.focus();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === byId("find") && !key.startsWith("page")) return;
  const way = clickerStep(event, key);
  if (way) {
    event.preventDefault();
    return showStep(now.step + way);
  }
  if (key.startsWith("arrow") && event.target.matches("input, select, aside *")) return;
  const choice = size && !search && choicesAt(here())[MOVE_KEYS.indexOf(event.shiftKey ? key.toUpperCase() : key)];
  const act = choice ? () => pick(choice) : KEYS[key];
  if (!act) return;
  event.preventDefault();
  act();
};

for (const [id, act] of Object.entries(BUTTONS)) byId(id).onclick = act;
byId("finder").onsubmit = (event) => {
  event.preventDefault();
  find(byId("find").value);
};
byId("find").oninput = forgetMatches;
byId("coloring").append(...data.colorings.map(({ title }) => new Option(title)));
byId("coloring").onchange = (event) => colorBy(event.target.selectedIndex);
byId("caption").textContent = byId("caption").title = data.caption;
byId("step").oninput = (event) => stepTo(event.target.valueAsNumber);
for (const part of [canvas, byId("panel")]) part.addEventListener("pointerdown", () => byId("more").setAttribute("aria-expanded", false));

byId("copy-link").hidden = location.protocol === "about:"; // in a notebook, the page has no address
byId(search ? "playing-keys" : "search-keys").hidden = true;
setUpPanel();
showLegend();
room = [canvas.clientWidth, canvas.clientHeight];
watchPointers(choose);
if (size) {
  openAddress(location.href);
  window.onhashchange = (event) => openAddress(event.newURL);
} else fit();
