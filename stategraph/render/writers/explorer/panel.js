// The side panel: the current state, and under it the moves or a search's frontier.

const MOST_LISTED = 300;
/** The key for each move: those that no command has, and then the same with Shift. */
const MOVE_KEYS = [..."123456789adegijklmoqtvwxyABCDEFGHIJKLMNOPQRSTUVWXYZ"];

function advise(text, style) {
  Object.assign(byId("advice"), { textContent: text, className: style });
}

/** An entry of the list, in the colour that its node has on the map. */
function entry(position, name, notes, act, before) {
  const state = element("span", "frame", stateElement(shownAt(position), before));
  state.hidden = shownAt(position) === position.name; // as on a road map, where the move says it
  const note = element("small", "", notes.filter(Boolean).join(" · "));
  const button = element("button", "", element("span", "", ...name, " ", note), state);
  button.firstChild.className = "name";
  button.style.setProperty("--color", now.coloring.colors[shadeOf(position.node)]);
  // The second click of a double click would land on a move of the next state.
  button.onclick = (event) => event.detail > 1 || act();
  return element("li", "", button);
}

function showList(entries, count, otherwise) {
  const list = byId("list");
  const hadFocus = list.contains(document.activeElement);
  const more = count > entries.length ? `and ${number(count - entries.length)} more` : !count && otherwise;
  list.replaceChildren(...entries, ...(more ? [element("li", "", more)] : []));
  list.scrollTop = 0;
  if (hadFocus) (list.querySelector("button") ?? byId("undo")).focus();
}

function markChoice(choice) {
  const button = byId("list").children[choice]?.querySelector("button");
  button?.classList.add("best");
  button?.scrollIntoView({ block: "nearest" });
}

function showStepper(value, max, text) {
  Object.assign(byId("step"), { max, value });
  byId("step-at").textContent = text;
  enable("back", value > 0);
  enable("next", value < max);
}

function factsOf(node) {
  const facts = [nameOf(node), data.sums[node], nodeStyle(node).note];
  if (data.merged) return facts.filter(Boolean).join(" · ");
  if (data.depth[node] >= 0) facts.push(`depth ${number(data.depth[node])}`);
  else if (start >= 0) facts.push("not reached from the start");
  const distance = data.distance?.[node];
  if (distance > 0) facts.push(`distance to a goal: ${data.truncated ? "at most " : ""}${number(distance)}`);
  else if (distance < 0) facts.push(distance === DOOMED ? "doomed" : "distance to a goal: unknown");
  if (now.coloring.ofMoves) facts.push(`a ${new Map(now.coloring.names).get(shadeOf(node))} ${now.coloring.title}`);
  return facts.filter(Boolean).join(" · ");
}

function showState() {
  const { node } = here();
  const tags = SIGNS.filter(([role]) => rolesOf(node) & role).map(([role, , , name]) => {
    if (search && role === Role.OPEN) return search.order[node] && searchIsOver() ? "cut off by a limit" : "on the frontier";
    return role === Role.STRUCK ? search.reasons[node] : name;
  });
  byId("shown").replaceChildren(stateElement(shownAt(here())));
  byId("tags").textContent = tags.length ? `${tags.join(", ")} ·` : "";
  byId("facts").textContent = factsOf(node);
  if (search) showSearch();
  else showGame();
  showLegend();
  reveal();
  refresh(false);
}

function showGame() {
  const [moves, shown] = [movesAt(here()), shownAt(here())];
  const colorNames = new Map(now.coloring.ofMoves ?? now.coloring.names);
  const entries = moves.slice(0, MOST_LISTED).map((move) => {
    const key = MOVE_KEYS[move.choice]?.replace(/[A-Z]/, "⇧$&");
    const name = [...(key ? [element("kbd", "", key)] : []), element("span", "action", move.action)];
    return entry(move, name, [colorNames.get(shadeOf(move.node))], () => go(move), shown);
  });
  showList(entries, moves.length, rolesOf(here().node) & Role.OPEN ? "Not known." : "None.");
  advise(...verdict());
  const made = now.trail.length - 1 - lastJump();
  byId("played").textContent = made ? `${number(made)} played` : "";
  enable("undo", now.trail.length > 1);
  enable("restart", now.trail.length > 1);
  byId("show-solution").setAttribute("aria-pressed", now.showsSolution);
  byId("stepper").hidden = !now.showsSolution;
  if (!now.showsSolution) return;
  const { behind, ahead } = route();
  const next = ahead.length && moveLike(here(), ahead[0]);
  const { node } = here();
  const none = data.roles[node] & Role.GOAL || behind ? "the end" : isDoomed(node) ? "no solution from here" : "no solution is known";
  showStepper(behind, behind + ahead.length, next ? `${counted(ahead.length, "move")} to go` : none);
  if (next) markChoice(next.choice);
}

/** The parts that never change. */
function setUpPanel() {
  const { style } = byId("panel");
  style.setProperty("--box-width", `${data.stateSize[0]}px`);
  style.setProperty("--box-height", `${data.stateSize[1]}px`);
  byId("panel").hidden = !size;
  byId("hint").hidden = !data.best;
  byId("show-solution").hidden = !data.best && !data.pathIsOwn;
  byId("stepper").hidden = !search;
  byId("list").className = search ? "frontier" : "";
  if (data.goals?.count) {
    byId("aim").hidden = false;
    byId("boards").className = data.stateSize[0] > 3 * data.stateSize[1] ? "wide" : "";
    byId("aim-name").textContent = data.goals.count === 1 ? "The goal" : "One goal";
    byId("aim-state").append(stateElement(data.states[data.goals.example]));
  }
}
