// The side panel: the current state, and under it the moves or a search's frontier.

const MOST_LISTED = 300;
/** The key for each move: those that no command has, and then the same with Shift. */
const MOVE_KEYS = [..."123456789adegijklmoqtvwxyABCDEFGHIJKLMNOPQRSTUVWXYZ"];

function advise(text, style) {
  Object.assign(byId("advice"), { textContent: text, className: style });
}

function listItem(act, ...parts) {
  const button = element("button", "", ...parts);
  // The second click of a double click would land on a move of the next state.
  button.onclick = (event) => event.detail > 1 || act();
  return element("li", "", button);
}

/** An entry of the list, in the colour of its verdict, or else in that of its node on the map. */
function entry(position, name, notes, act, before) {
  const state = element("span", "frame", stateElement(shownAt(position), before));
  state.hidden = shownAt(position) === position.name; // as on a road map, where the move says it
  const note = element("small", "", notes.filter(Boolean).join(" · "));
  const item = listItem(act, element("span", "name", ...name, " ", note), state);
  item.style.setProperty("--color", showsVerdicts() ? position.verdict.color : colorOf(position.node));
  return item;
}

function showList(entries, count, otherwise) {
  const list = byId("list");
  const hadFocus = list.contains(document.activeElement);
  const more = count > entries.length ? `and ${number(count - entries.length)} more` : !count && otherwise;
  list.replaceChildren(...entries, ...(more ? [element("li", "", more)] : []));
  list.scrollTop = 0;
  if (hadFocus) (list.querySelector("button") ?? byId("undo")).focus();
}

/** Mark the entry of the list that has a move from here. With chance, the move is one of its outcomes. */
function markChoice(choice) {
  const hasMove = ({ outcomes }) => outcomes.some(({ place }) => place === choice);
  const place = chance ? menuOf(here().node).findIndex(hasMove) : choice;
  const button = byId("list").children[place]?.querySelector("button");
  button?.classList.add("best");
  button?.scrollIntoView({ block: "nearest" });
}

function showStepper(value, max, text) {
  Object.assign(byId("step"), { max, value });
  byId("step-at").textContent = text;
  enable("back", value > 0);
  enable("next", value < max);
}

/** What the colouring says of a node beyond its colour, if anything. */
function remarkOn(node) {
  const { remarks } = now.coloring;
  return remarks?.texts[remarks.ofNode[node]];
}

function factsOf(node) {
  // On a card a result's value stands bare. Here it comes with its name, among the prospects.
  const sums = (data.measures || data.merged) && data.sums[node];
  const facts = [nameOf(node), sums, nodeStyle(node).note];
  if (data.merged) return facts.filter(Boolean);
  if (data.depth[node] >= 0) facts.push(`depth ${number(data.depth[node])}`);
  else if (start >= 0) facts.push("not reached from the start");
  const distance = data.distance?.[node];
  if (isDoomed(node)) facts.push("doomed");
  else if (distance > 0) facts.push(`distance to a goal: ${data.truncated ? "at most " : ""}${number(distance)}`);
  else if (distance < 0) facts.push("distance to a goal: unknown");
  facts.push(prospects?.words[prospects.wordsOf[node]]);
  if (showsVerdicts()) facts.push(standingOf(node).words.replace("{mover}", playerName(sideAt(here()))));
  facts.push(remarkOn(node));
  return facts.filter(Boolean);
}

function showState() {
  const { node } = here();
  const tags = SIGNS.filter(([role]) => rolesOf(node) & role).map(([role, , , name]) => {
    if (search && role === Role.OPEN) return search.order[node] && searchIsOver() ? "cut off by a limit" : "on the frontier";
    return role === Role.STRUCK ? search.reasons[node] : name;
  });
  // Where the page or the dice have a say, the board marks what the last move changed.
  const before = (game || chance) && isMove(here()) ? shownAt(now.trail.at(-2)) : undefined;
  byId("shown").replaceChildren(stateElement(shownAt(here()), before));
  byId("tags").textContent = tags.length ? `${tags.join(", ")} ·` : "";
  const facts = factsOf(node).flatMap((fact) => [" · ", element("span", "", fact)]);
  byId("facts").replaceChildren(...facts.slice(1));
  if (search) showSearch();
  else showGame();
  showLegend();
  reveal();
  refresh(false);
}

function whyNoMoves(node) {
  if (chance && data.roles[node] & Role.GOAL) return "Play stops at a goal.";
  return rolesOf(node) & Role.OPEN ? "Not known." : "None.";
}

function footnoteOn(moves) {
  if (chance && data.keyed && moves.length) return "Each outcome is a class of states, and shows one of them.";
  return showsVerdicts() && moves.map(({ verdict }) => verdict.footnote).find(Boolean);
}

function showGame() {
  const [moves, shown] = [choicesAt(here()), shownAt(here())];
  const colorNames = new Map(now.coloring.names);
  const entries = moves.slice(0, MOST_LISTED).map((move, place) => {
    const key = MOVE_KEYS[place]?.replace(/[A-Z]/, "⇧$&");
    const name = [...(key ? [element("kbd", "", key)] : []), element("span", "action", move.action)];
    if (chance) return choiceEntry(move, name);
    const note = showsVerdicts() ? move.verdict.words : (remarkOn(move.node) ?? colorNames.get(shadeOf(move.node)));
    return entry(move, name, [note, move.verdict?.movesAgain && "extra turn"], () => go(move), shown);
  });
  showList(entries, moves.length, whyNoMoves(here().node));
  const footnote = footnoteOn(moves);
  if (footnote) byId("list").append(element("li", "footnote", footnote));
  advise(...(hasLeftGame() ? jumpNotice() : situation()));
  if (game) showSides();
  if (hasSeveralStarts) showStarts();
  const made = now.trail.length - 1 - lastJump();
  const tally = [made && `${number(made)} played`, ...(chance ? luckSoFar() : [])];
  byId("played").textContent = tally.filter(Boolean).join(" · ");
  enable("undo", undoPlace() >= 0);
  enable("restart", now.trail.length > 1 || now.undone > 0);
  byId("show-solution").setAttribute("aria-pressed", now.showsSolution);
  byId("stepper").hidden = !now.showsSolution;
  if (now.showsSolution) showRoute();
}

function showRoute() {
  const { behind, ahead } = route();
  const next = ahead.length && moveLike(here(), ahead[0]);
  showStepper(behind, behind + ahead.length, progress(behind, ahead.length));
  if (next) markChoice(next.choice);
}

/** The stepper's words, with so many moves of the solution behind and ahead. */
function progress(behind, ahead) {
  const { node } = here();
  if (game && standingOf(node).isEndless && !data.pathIsOwn) return "best play never ends";
  if (ahead) return `${counted(ahead, "move")} to go`;
  if (data.roles[node] & Role.GOAL || isOver(node) || behind) return "the end";
  if (!data.hasDistances) return "not on the path";
  return isDoomed(node) ? "no solution from here" : "no solution is known";
}

/** The parts that never change. */
function setUpPanel() {
  const { style } = byId("panel");
  style.setProperty("--box-width", `${data.stateSize[0]}px`);
  style.setProperty("--box-height", `${data.stateSize[1]}px`);
  byId("panel").hidden = !size;
  byId("hint").hidden = !data.best && !hintsByPolicy;
  byId("show-solution").hidden = !data.best && !data.pathIsOwn;
  if (!data.hasDistances && !game) byId("show-solution").textContent = "Path";
  byId("solution-keys").hidden = byId("show-solution").hidden;
  byId("stepper").hidden = !search;
  byId("list").className = search ? "frontier" : chance ? "chance" : "";
  if (game) setUpSides();
  if (hasSeveralStarts) setUpStarts();
  if (data.goals?.count) {
    byId("aim").hidden = false;
    byId("boards").className = data.stateSize[0] > 3 * data.stateSize[1] ? "wide" : "";
    byId("aim-name").textContent = data.goals.count === 1 ? "The goal" : "One goal";
    byId("aim-state").append(stateElement(data.states[data.goals.example]));
  }
}
