// Playing: the trail of positions, a best way on from here, and what to tell the player.

const lastJump = () => now.trail.findLastIndex((position) => !isMove(position));
const sumOfCosts = (positions) => positions.reduce((sum, { cost }) => sum + cost, 0);
const bestFrom = (node) => (data.best?.[node] >= 0 ? offsets[node] + data.best[node] : undefined);
const isAlike = (a, b) => Math.abs(a - b) <= 1e-9 * Math.max(a, b);
/** In a race a cost is for each unit of time, so those of the moves made do not add up. */
const isPriced = !chance?.isRace && data.actions.some(([, cost]) => cost !== 1);

function bestMoveAt(position) {
  const { node } = position;
  if (data.best?.[node] === WITHIN_CLASS) return movesAt(position).find((move) => move.node === node);
  return bestFrom(node) === undefined ? undefined : moveLike(position, bestFrom(node));
}

/** Make a move, unless the page is about to make its own. */
function go(move) {
  if (isReplying()) return;
  now.trail.push(move);
  replySoon();
  showState();
}

/** Whether the reader has just jumped away from a game in progress. */
const hasLeftGame = () => !isMove(here()) && now.trail.length > 1 && isMove(now.trail.at(-2));

/** Go to any position. One that `begins` a new game counts even if the reader is there already. */
function jump(position, { begins = false } = {}) {
  const isHere = position.node === here().node && `${position.real}` === `${here().real}`;
  if (begins || !isHere) {
    // One jump takes the place of another, so that one Undo brings the game back.
    const losesChosenStart = hasSeveralStarts && isStart(here().node) && !isStart(position.node);
    if (hasLeftGame() && !losesChosenStart) now.trail.pop();
    now.trail.push(position);
  }
  if (begins) replySoon();
  showState();
}

/** A click on the map: the cheapest move that is sure to lead there if there is one, and else a jump. */
function choose(node) {
  if (node === here().node) return;
  const ends = (choice) => choice.outcomes ?? [choice];
  const isSure = (choice) => ends(choice).every((move) => move.node === node);
  const choices = search ? [] : choicesAt(here()).filter(isSure);
  if (choices.length) pick(choices.sort((a, b) => ends(a)[0].cost - ends(b)[0].cost)[0]);
  else jump(positionOf(node));
}

/** The place in the trail to which Undo leads, or -1. It takes back the page's replies too. */
function undoPlace() {
  let place = now.trail.length - 2;
  while (place >= 0 && isMove(now.trail[place + 1]) && isPagesTurn(now.trail[place])) place--;
  return place;
}

/** Shorten the trail. Whoever rolls until it comes out right picks the dice, so the page keeps count. */
function takeBack(length) {
  const taken = now.trail.splice(length);
  now.undone += taken.filter((move) => wasRolled(move) && isUncertain(move)).length;
}

function undo() {
  if (search) return showStep(now.step - 1);
  const place = undoPlace();
  if (place < 0) return;
  takeBack(place + 1);
  now.replyingTo = null;
  showState();
}

function restart() {
  if (search) return showStep(0);
  now.trail = [chosenStart()];
  now.undone = 0;
  replySoon();
  showState();
}

/** The best moves from a node. Where they go on for ever, those until a state comes again. */
function bestLine(node) {
  const line = [];
  const seen = new Set();
  while (bestFrom(node) !== undefined && !seen.has(node)) {
    seen.add(node);
    line.push(bestFrom(node));
    node = data.targets[line.at(-1)];
  }
  return line;
}

/** The solution through here: how many of the last moves were along it, and the graph's moves to come. */
function route() {
  const first = lastJump();
  const played = now.trail.slice(first + 1);
  const follows = played.every(({ node }, at) => node === data.targets[data.path[at]]);
  if (data.pathIsOwn && now.trail[first].node === sources[data.path[0]] && follows) {
    const ahead = data.path.slice(played.length);
    // A path of the user's own may go on after play has ended.
    const hasEnded = (node) => isOver(node) || (chance && !menuOf(node).length);
    const end = ahead.findIndex((move) => hasEnded(sources[move]));
    return { behind: played.length, ahead: end < 0 ? ahead : ahead.slice(0, end) };
  }
  const ahead = bestLine(here().node);
  const wasBest = ({ node, cost }, at) => {
    const best = bestFrom(now.trail[first + at].node);
    return data.targets[best] === node && data.actions[data.labels[best]][1] === cost;
  };
  return { behind: played.length - 1 - played.findLastIndex((move, at) => !wasBest(move, at)), ahead };
}

/** Step to the position so many moves along the solution. */
function goAlong(place) {
  const { behind, ahead } = route();
  if (place < behind) takeBack(now.trail.length - behind + Math.max(place, 0));
  for (const move of ahead.slice(0, Math.max(place - behind, 0))) now.trail.push(moveLike(here(), move));
  now.replyingTo = null;
  now.showsSolution = true;
  showState();
}

function solved() {
  const first = lastJump();
  const [from, played] = [now.trail[first].node, now.trail.slice(first + 1)];
  if (!played.length) return "This is a goal.";
  const cost = sumOfCosts(played);
  const price = chance?.costName === "reward" ? "with a total reward of" : "at cost";
  const size = `${counted(played.length, "move")}${isPriced ? `, ${price} ${number(cost)}` : ""}`;
  const verb = data.distance ? "Solved" : "A goal";
  const done = isStart(from) ? `${verb} in ${size}` : `A goal, ${size} from where you jumped to`;
  if (!data.distance) {
    const luck = chance ? luckSoFar().join(", ") : "";
    return luck ? `${done} (${luck}).` : `${done}.`;
  }
  const least = data.distance[from];
  const isSure = !data.truncated || (from === start && data.optimalIsSure);
  const scope = hasSeveralStarts && isStart(from) ? " from this start" : "";
  if (!isAlike(cost, least)) return `${done}. It can be done ${isPriced ? "at cost" : "in"} ${number(least)}${scope}.`;
  if (!isSure) return `${done}. No better way is known${scope}.`;
  return `${done}. That is the ${isPriced ? "least" : "fewest"} possible${scope}.`;
}

function lost() {
  if (chance) return "No goal can be reached from here."; // it may be bad luck, and no mistake to undo
  if (hasSeveralStarts && !isMove(here()) && isStart(here().node)) return "No goal can be reached from this start.";
  const back = now.trail.length - 1 - now.trail.findLastIndex(({ node }) => !isDoomed(node));
  if (back === now.trail.length) return `No goal can be reached from ${here().node === start && starts.length === 1 ? "the start, so there is no solution" : "here"}.`;
  if (back === 1 && isMove(here())) return "That move was fatal: no goal can be reached now. Undo it.";
  return `No goal can be reached from here. Undo ${back === 1 ? "once" : `${number(back)} times`} to have a chance.`;
}

/** Why no move leads on from here, if none does. */
function standstill() {
  const { node } = here();
  const moves = movesAt(here());
  const wayOut = undoPlace() < 0 ? "Pick another state on the map." : "Undo, or pick another state on the map.";
  if (!moves.length && rolesOf(node) & Role.OPEN) return `This state was not expanded, so its moves are not known. ${wayOut}`;
  if (!moves.length) return `No move leads on from this state. ${wayOut}`;
  const mayChange = data.keyed || data.merged || rolesOf(node) & Role.OPEN; // in ways that the moves do not show
  const isSteady = !mayChange && moves.every((move) => move.node === node);
  return isSteady ? `No move changes this state. ${wayOut}` : "";
}

/** What to tell the player now, and the style to tell it in. */
function situation() {
  const [text, style] = outlook();
  return [chance ? `${arrival()} ${text}`.trim() : text, style];
}

function outlook() {
  const { node } = here();
  if (data.merged) return [standstill() || "Each move is made by some state of this group, but perhaps not by all.", ""];
  if (isOver(node)) return ending();
  if (data.roles[node] & Role.GOAL) return [solved(), "won"];
  if (isDoomed(node)) return [lost(), "lost"];
  const stuck = standstill();
  if (stuck) return [stuck, ""];
  const first = lastJump();
  const mayDiffer = now.trail.slice(first + 1).some((after, at) => mayStandIn(now.trail[first + at], after));
  const caveat = mayDiffer ? "This may be another state of the same class as the one that you reached." : "";
  if (game) return [`${turn()} ${caveat}`.trim(), ""];
  if (caveat) return [caveat, ""];
  if (chance && isMove(here())) return ["", ""];
  const aims = ["No goal is in the part explored. ", "Reach the goal ★. ", "Reach a goal ★. "];
  const aim = data.goals ? aims[Math.min(data.goals.count, 2)] : "";
  if (chance?.isRace) return ["The moves race. Step on, to see which comes first.", ""];
  if (chance) return [`${aim}Pick a move from the list, and the page rolls the dice.`, ""];
  return [`${aim}To move, pick one from the list, or a neighbour on the map.`, ""];
}

/** What to say first after a jump from a game in progress. */
function jumpNotice() {
  const end = now.trail.length - 2;
  const made = end - now.trail.findLastIndex((position, at) => at <= end && !isMove(position));
  return [`You jumped here. Undo brings back your game of ${counted(made, "move")}.`, "hint"];
}

const hintsByPolicy = Boolean(prospects?.hints.some(Boolean));

function hintByPolicy() {
  const { node } = here();
  const found = prospects.hints[prospects.hintOf[node]];
  if (!found) {
    const [text, style] = situation();
    return advise(...(style ? [text, style] : ["The policy has no move for this state.", "hint"]));
  }
  const [place, words] = found;
  const move = moveLike(here(), offsets[node] + place);
  // Among real states, a move that changes nothing is not listed.
  advise(`${words}: ${move?.action ?? "stay here"}`, "hint");
  if (move) markChoice(move.choice);
}

function hint() {
  if (isReplying()) return;
  if (hintsByPolicy) return hintByPolicy();
  const best = bestMoveAt(here());
  if (!best) {
    const [text, style] = situation();
    const unknown = game ? "The page does not hold the best move from here." : "No way to a goal is known from here.";
    return advise(...(style ? [text, style] : [unknown, "hint"]));
  }
  if (waitsToReply()) return reply();
  const result = game ? `, ${best.verdict.clause}` : "";
  advise(`${data.truncated && !game ? "Best of the moves explored" : "Best move"}: ${best.action}${result}`, "hint");
  markChoice(best.choice);
}
