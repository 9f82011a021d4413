// The side panel: the current state, its moves, and the solution.

const MOST_MOVES = 300;

function go(node, move = -1) {
  if (node !== current() || move >= 0) now.trail.push({ node, move });
  showState();
}

function play(move) {
  if (move !== undefined) go(data.targets[move], move);
}

function undo() {
  if (now.trail.length > 1) now.trail.pop();
  showState();
}

function restart() {
  now.trail.length = 1;
  showState();
}

function hint() {
  const node = current();
  const best = data.best[node];
  const which = data.truncated ? "Best of the moves explored" : "Best move";
  let advice = `${which}: ${best >= 0 && actionOf(offsets[node] + best)}`;
  if (data.roles[node] & Role.GOAL) advice = "This is a goal.";
  else if (data.distance[node] === DOOMED) advice = "No goal can be reached from here. Undo.";
  else if (best < 0) advice = "No way to a goal is known from here.";
  byId("advice").textContent = advice;
  const button = byId("moves").children[best]?.querySelector("button");
  button?.classList.add("best");
  button?.scrollIntoView({ block: "nearest" });
}

/** Step to the state so many moves along the solution. */
function goAlong(place) {
  if (place < 0 || place >= pathNodes.length) return;
  if (!searchIsOver()) showStep(search.steps);
  byId("solution-step").value = place;
  go(pathNodes[place], pathNodes[place - 1] === current() ? data.path[place - 1] : -1);
}

/** Go one move on or back, or first return to the solution if the reader has left it. */
function stepAlong(way) {
  const place = byId("solution-step").valueAsNumber;
  goAlong(pathNodes[place] === current() ? place + way : place);
}

function choice(key, name, note, node, act) {
  const label = element("span", "name", name, element("small", "", note));
  const button = element("button", "", element("kbd", "", key), label, element("span", "shown", stateElement(node)));
  button.onclick = act;
  return element("li", "", button);
}

function factsOf(node) {
  const facts = [nameOf(node), search?.sums[node]];
  if (data.depth[node] >= 0) facts.push(`depth ${number(data.depth[node])}`);
  else if (start >= 0) facts.push("not reached from the start");
  const distance = data.distance?.[node];
  if (distance > 0) facts.push(`distance to a goal: ${data.truncated ? "at most " : ""}${number(distance)}`);
  else if (distance === 0) facts.push("distance to a goal: 0");
  else if (distance !== undefined) facts.push(distance === DOOMED ? "doomed" : "distance to a goal: unknown");
  return facts.filter(Boolean).join(" · ");
}

function showState() {
  while (now.trail.length > 1 && rolesOf(current()) & Role.HIDDEN) now.trail.pop();
  const node = current();
  const roles = rolesOf(node) & ~(data.path.length ? Role.MARKED : 0);
  const tags = SIGNS.filter(([role]) => roles & role).map(([role, , , name]) =>
    role === Role.STRUCK ? `pruned: ${search.reasons[node]}` : name);
  byId("shown").replaceChildren(stateElement(node));
  byId("tags").textContent = tags.join(", ");
  byId("facts").textContent = factsOf(node);
  byId("advice").textContent = "";
  showMoves(node);
  const made = now.trail.length - 1 - now.trail.findLastIndex(({ move }) => move < 0);
  byId("played").textContent = made ? `${number(made)} played` : "";
  enable("undo", now.trail.length > 1);
  enable("restart", now.trail.length > 1);
  showSolution(node);
  reveal(node);
  refresh(false);
}

function showMoves(node) {
  const list = byId("moves");
  const hadFocus = list.contains(document.activeElement);
  const moves = shownMoves(node);
  const items = moves.slice(0, MOST_MOVES).map((move, place) =>
    choice(place < 9 ? `${place + 1}` : "", actionOf(move), "", data.targets[move], () => play(move)));
  const more = moves.length - items.length;
  if (more) items.push(element("li", "", `and ${number(more)} more`));
  if (!moves.length) items.push(element("li", "", rolesOf(node) & Role.OPEN ? "Not known." : "None."));
  list.replaceChildren(...items);
  if (hadFocus) (list.querySelector("button") ?? byId("undo")).focus();
}

function showSolution(node) {
  const slider = byId("solution-step");
  if (pathNodes[slider.valueAsNumber] !== node && pathNodes.includes(node)) {
    slider.value = pathNodes.indexOf(node);
  }
  const place = slider.valueAsNumber;
  const on = pathNodes[place] === node;
  const last = on && place ? `: ${actionOf(data.path[place - 1]).slice(0, 24)}` : "";
  byId("solution-at").textContent = on ? `move ${place} of ${data.path.length}${last}` : counted(data.path.length, "move");
  enable("solution-back", !on || place > 0);
  enable("solution-next", !on || place < data.path.length);
}

function showLegend() {
  const entry = (sign, color, name) => {
    const mark = element("b", "", sign);
    mark.style.color = color;
    return element("span", "", mark, name);
  };
  const present = data.roles.reduce((all, roles) => all | roles, search ? Role.OPEN : 0);
  const entries = SIGNS.filter(([role]) => present & role).map(([, sign, color, name, onBoxes]) =>
    entry((painted?.boxes && onBoxes) || sign, color, name));
  const { title, colors, scale, names } = now.coloring;
  if (scale) {
    const ramp = element("span", "ramp");
    ramp.style.background = `linear-gradient(to right, ${colors[0]}, ${colors.slice(0, -1)})`;
    entries.push(element("span", "", `${title}: ${scale[0]}`, ramp, scale[1]));
  }
  entries.push(...names.map(([shade, name]) => entry("●", colors[shade], name)));
  if (painted?.linesLeftOut) entries.push(element("span", "", "Zoom in to see the edges."));
  byId("legend").replaceChildren(...entries);
}
