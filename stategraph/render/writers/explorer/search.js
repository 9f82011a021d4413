// Stepping through a search, with its frontier.

/** How many nodes wait after the step that is shown, and the first of them if their order is known. */
function frontier() {
  if (searchIsOver()) return { count: search.left.length, first: search.left.slice(0, 40), ordered: true };
  if (now.step < search.frontiers.length) {
    const [count, ...first] = search.frontiers[now.step];
    return { count, first, ordered: true };
  }
  const waiting = [...data.roles.keys()].filter((node) => rolesOf(node) & Role.OPEN);
  waiting.sort((a, b) => (search.order[a] || size) - (search.order[b] || size));
  return { count: waiting.length, first: waiting.slice(0, 40), ordered: false };
}

const nodeOfStep = () => Math.max(now.step ? search.order.indexOf(now.step) : start, 0);
/** A search may end without taking its goal from the frontier. */
const focusOfStep = () => (searchIsOver() ? search.goal : null) ?? nodeOfStep();

function showStep(step) {
  now.step = Math.min(Math.max(step, 0), search.steps);
  now.trail = [positionOf(focusOfStep())];
  forgetMatches(); // other nodes are there to be found now
  showState();
  refresh(true);
}

/** A sentence on a goal that was tested as it was generated, and so has no step of its own. */
function generatedGoal() {
  const { goal } = search;
  if (goal === null || search.order[goal] || data.roles[goal] & (Role.START | Role.BACKWARD)) return "";
  const parent = sources[data.targets.indexOf(goal)];
  return `S${search.names[parent]} generates the goal. `;
}

function showSearch() {
  const { count, first, ordered } = frontier();
  const entries = first.map((node) => {
    const notes = [data.sums[node], data.roles[node] & Role.BACKWARD && "from the goal"];
    return entry(positionOf(node), [nameOf(node)], notes, () => jump(positionOf(node)));
  });
  showList(entries, count, "Empty.");
  const when = now.step ? "after this step" : "at the start";
  byId("list-name").textContent = `Frontier ${when}: ${counted(count, "node")}${ordered && count > 1 ? ", next first" : ""}`;
  showStepper(now.step, search.steps, `step ${number(now.step)} of ${number(search.steps)}`);
  enable("undo", now.step > 0);
  enable("restart", now.step > 0);
  const round = search.rounds[nodeOfStep()];
  const bound = search.bounds[round] === null ? "" : `Bound ${search.bounds[round]}. `;
  const removed = `${bound}Step ${number(now.step - search.before[round])} takes S${search.names[nodeOfStep()]} from the frontier.`;
  if (searchIsOver()) advise(`${generatedGoal()}${search.outcome}`, data.path.length ? "won" : "hint");
  else advise(now.step ? removed : "Press › or Space to take the next node from the frontier.", "");
}
