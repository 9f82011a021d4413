// Playing: the trail of positions, a best way on from here, and what to tell the player.

const opening = () => positionOf(data.pathIsOwn ? sources[data.path[0]] : Math.max(start, 0));
const lastJump = () => now.trail.findLastIndex(({ choice }) => choice === undefined);
const sumOfCosts = (positions) => positions.reduce((sum, { cost }) => sum + cost, 0);
const bestFrom = (node) => (data.best?.[node] >= 0 ? offsets[node] + data.best[node] : undefined);
const isAlike = (a, b) => Math.abs(a - b) <= 1e-9 * Math.max(a, b);
const isPriced = data.actions.some(([, cost]) => cost !== 1);

/** Make a move, or jump to a position that has no `choice`. */
function go(position) {
  const isNew = position && (position.choice >= 0 || position.node !== here().node || `${position.real}` !== `${here().real}`);
  if (isNew) now.trail.push(position);
  showState();
}

/** A click on the map: the cheapest move to that node if there is one, and else a jump. */
function choose(node) {
  if (node === here().node) return;
  const moves = search ? [] : movesAt(here()).filter((move) => move.node === node);
  go(moves.sort((a, b) => a.cost - b.cost)[0] ?? positionOf(node));
}

function undo() {
  if (search) return showStep(now.step - 1);
  if (now.trail.length > 1) now.trail.pop();
  showState();
}

function restart() {
  now.trail = [opening()];
  if (search) showStep(0);
  else showState();
}

/** The solution through here: how many of the last moves were along it, and the graph's moves to come. */
function route() {
  const first = lastJump();
  const played = now.trail.slice(first + 1);
  const follows = played.every(({ node }, at) => node === data.targets[data.path[at]]);
  if (data.pathIsOwn && now.trail[first].node === sources[data.path[0]] && follows) {
    return { behind: played.length, ahead: data.path.slice(played.length) };
  }
  const ahead = [];
  for (let move = bestFrom(here().node); move !== undefined; move = bestFrom(data.targets[move])) ahead.push(move);
  const wasBest = ({ node, cost }, at) => {
    const best = bestFrom(now.trail[first + at].node);
    return data.targets[best] === node && data.actions[data.labels[best]][1] === cost;
  };
  return { behind: played.length - 1 - played.findLastIndex((move, at) => !wasBest(move, at)), ahead };
}

/** Step to the position so many moves along the solution. */
function goAlong(place) {
  const { behind, ahead } = route();
  if (place < behind) now.trail.length -= behind - Math.max(place, 0);
  for (const move of ahead.slice(0, Math.max(place - behind, 0))) now.trail.push(moveLike(here(), move));
  now.showsSolution = true;
  showState();
}

function solved() {
  const first = lastJump();
  const [from, played] = [now.trail[first].node, now.trail.slice(first + 1)];
  if (!played.length) return "This is a goal.";
  const [cost, least] = [sumOfCosts(played), data.distance[from]];
  const size = `${counted(played.length, "move")}${isPriced ? `, at cost ${number(cost)}` : ""}`;
  const done = isStart(from) ? `Solved in ${size}` : `A goal, ${size} from where you jumped to`;
  const isSure = !data.truncated || (from === start && data.optimalIsSure);
  if (!isAlike(cost, least)) return `${done}. It can be done ${isPriced ? "at cost" : "in"} ${number(least)}.`;
  return `${done}. ${isSure ? `That is the ${isPriced ? "least" : "fewest"} possible.` : "No better way is known."}`;
}

function lost() {
  const back = now.trail.length - 1 - now.trail.findLastIndex(({ node }) => !isDoomed(node));
  if (back === now.trail.length) return `No goal can be reached from ${here().node === start && starts.length === 1 ? "the start, so there is no solution" : "here"}.`;
  if (back === 1 && here().choice >= 0) return "That move was fatal: no goal can be reached now. Undo it.";
  return `No goal can be reached from here. Undo ${back === 1 ? "once" : `${number(back)} times`} to have a chance.`;
}

/** What to tell the player now, and the style to tell it in. */
function verdict() {
  const position = here();
  if (data.merged) return ["Each move is made by some state of this group, but perhaps not by all.", ""];
  if (data.roles[position.node] & Role.GOAL) return [solved(), "won"];
  if (isDoomed(position.node)) return [lost(), "lost"];
  const first = lastJump();
  if (now.trail.slice(first + 1).some((after, at) => mayStandIn(now.trail[first + at], after))) {
    return ["This may be another state of the same class as the one that you reached.", ""];
  }
  const aims = ["No goal is in the part explored. ", "Reach the goal ★. ", "Reach a goal ★. "];
  return [`${data.goals ? aims[Math.min(data.goals.count, 2)] : ""}To move, pick one from the list, or a neighbour on the map.`, ""];
}

function hint() {
  const best = bestFrom(here().node);
  if (best === undefined) {
    const [text, style] = verdict();
    return advise(...(style ? [text, style] : ["No way to a goal is known from here.", "hint"]));
  }
  const { action, choice } = moveLike(here(), best);
  advise(`${data.truncated ? "Best of the moves explored" : "Best move"}: ${action}`, "hint");
  markChoice(choice);
}
