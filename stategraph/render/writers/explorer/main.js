// Joins the controls and the keys to what they do.

let lastQuery = null;

function find(query) {
  if (query !== lastQuery || !now.matches.length) now.matches = query ? matching(query) : [];
  const place = query === lastQuery ? (now.matches.indexOf(current()) + 1) % now.matches.length : 0;
  lastQuery = query;
  const count = now.matches.length;
  byId("found").textContent = count ? `${number(place + 1)} of ${number(count)}` : query && "no match";
  if (count) go(now.matches[place]);
  refresh(false);
}

function colorBy(place) {
  byId("coloring").selectedIndex = place;
  now.coloring = data.colorings[place];
  showLegend();
  refresh(true);
}

const press = (id) => () => byId(id).checkVisibility() && byId(id).click();
const BUTTONS = {
  undo,
  hint,
  restart,
  fit,
  "zoom-in": () => zoomBy(1.5),
  "zoom-out": () => zoomBy(1 / 1.5),
  "solution-next": () => stepAlong(1),
  "solution-back": () => stepAlong(-1),
  "search-next": () => showStep(now.step + 1),
  "search-back": () => showStep(now.step - 1),
};
const KEYS = {
  u: press("undo"),
  h: press("hint"),
  r: press("restart"),
  n: press("solution-next"),
  p: press("solution-back"),
  f: press("search-next"),
  b: press("search-back"),
  0: fit,
  "+": press("zoom-in"),
  "=": press("zoom-in"),
  "-": press("zoom-out"),
  c: () => colorBy((byId("coloring").selectedIndex + 1) % data.colorings.length),
  "/": () => byId("find").select(),
  arrowleft: () => pan(80, 0),
  arrowright: () => pan(-80, 0),
  arrowup: () => pan(0, 80),
  arrowdown: () => pan(0, -80),
};

document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  if (key === "escape") canvas.focus();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === byId("find")) return;
  if (key.startsWith("arrow") && event.target.matches("input, select, aside *")) return;
  const act = /^[1-9]$/.test(key) && size ? () => play(shownMoves(current())[key - 1]) : KEYS[key];
  if (!act) return;
  event.preventDefault();
  act();
};

for (const [id, act] of Object.entries(BUTTONS)) byId(id).onclick = act;
byId("finder").onsubmit = (event) => {
  event.preventDefault();
  find(byId("find").value);
};
byId("find").oninput = () => byId("find").value || find("");
byId("coloring").append(...data.colorings.map(({ title }) => new Option(title)));
byId("coloring").onchange = (event) => colorBy(event.target.selectedIndex);
byId("caption").textContent = data.caption;
byId("state").hidden = !size;
byId("hint").hidden = !data.best;
byId("solution").hidden = !data.path.length;
byId("solution-name").textContent = data.pathName;
Object.assign(byId("solution-step"), { max: data.path.length, value: 0 });
byId("solution-step").oninput = (event) => goAlong(event.target.valueAsNumber);

showLegend();
fit();
watchPointers(go);
if (search && size) {
  byId("search").hidden = false;
  byId("search-step").max = search.steps;
  byId("search-step").oninput = (event) => showStep(event.target.valueAsNumber);
  showStep(search.steps);
} else if (size) showState();
