// A game for two: whose turn it is, the page's replies, and who has won. games.py has the verdicts.

const BOTH = -1; // as the reader's side
const PAUSE = 500; // milliseconds in which the reader sees one move before the page makes the next
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
let replyTimer = 0;

const standingOf = (node) => game.standings[game.ofState[node]];
const isOver = (node) => Boolean(game && standingOf(node).isOver);
/** A move knows who is next. After a jump, only the state can tell. */
const sideAt = (position) => position.side ?? game.turns[position.node];
const otherSide = (side) => 1 - side;
const isPagesSide = (side) => now.side !== BOTH && side !== now.side;
const isPagesTurn = (position) => Boolean(game) && !isOver(position.node) && isPagesSide(sideAt(position));
const isReplying = () => now.replyingTo === here();
/** After a jump or a step of the solution, the page moves only when it is asked to. */
const waitsToReply = () => isPagesTurn(here()) && !isReplying();
/** With other colours than the game's, the reader plays without help. */
const showsVerdicts = () => Boolean(game) && now.coloring === data.colorings[0];

function playerName(side) {
  if (now.side === BOTH) return `the ${game.sides[side]}`;
  return isPagesSide(side) ? "the page" : "you";
}

/** A move from a position, with its `verdict` and the `side` that moves after it. */
function judged(position, move) {
  const inGraph = movesFrom(position.node).find((each) => data.targets[each] === move.node);
  const withinClass = data.targets.length + position.node;
  const verdict = game.verdicts[game.ofMove[inGraph ?? withinClass]];
  const side = sideAt(position);
  return { ...move, verdict, side: verdict.passesTurn ? otherSide(side) : side };
}

/** If it is the page's turn, have it move after a pause. */
function replySoon() {
  clearTimeout(replyTimer);
  const isDue = isPagesTurn(here()) && bestMoveAt(here()) && !goesRound();
  now.replyingTo = isDue ? here() : null;
  // The reader may leave the position in the meantime.
  if (isDue) replyTimer = setTimeout(() => isReplying() && reply(), stillness.matches ? 0 : PAUSE);
}

function reply() {
  now.replyingTo = null;
  go({ ...bestMoveAt(here()), isReply: true });
}

function takeSide(side) {
  now.side = side;
  replySoon();
  showState();
}

/** The moves that the page has made since the reader last moved. */
const lastReplies = () => now.trail.slice(now.trail.findLastIndex(({ isReply }) => !isReply) + 1);

/** With extra turns, the page's best play may go round in a circle and never pass the turn. */
const goesRound = () => lastReplies().slice(0, -1).some(({ node }) => node === here().node);

/** What the page has played since the reader last moved, as a sentence. */
function replies() {
  const actions = lastReplies().map(({ action }) => `“${action}”`);
  return actions.length ? `The page played ${actions.join(", ")}. ` : "";
}

/** Who has won and with what score, and the style to tell it in. */
function ending() {
  const [result, style] = winning();
  const { score } = standingOf(here().node);
  return [`${replies()}${result} ${score ?? ""}`.trim(), style];
}

function winning() {
  const { winner } = standingOf(here().node);
  if (!winner) return ["The game is over.", "hint"];
  if (winner === "nobody") return ["The game is a draw.", "hint"];
  const mover = sideAt(here());
  const side = winner === "mover" ? mover : otherSide(mover);
  // After a jump nobody has played for it, and the state may not tell whose turn it is.
  if (!isMove(here())) {
    const ofMover = `player to move has ${winner === "mover" ? "won" : "lost"}`;
    return [`The game is over here: the ${game.turnsAreKnown ? `${game.sides[side]} has won` : ofMover}.`, "hint"];
  }
  if (isPagesSide(side)) return ["The page wins.", "lost"];
  return [now.side === BOTH ? `The ${game.sides[side]} wins.` : "You win!", "won"];
}

/** Whose turn it is, in a game that goes on. */
function turn() {
  const { verdict, isReply } = here();
  if (isReplying()) return isReply ? `${replies()}It moves again…` : "The page is about to move…";
  if (waitsToReply() && goesRound()) return `${replies()}It can move again for ever, which is a draw.`;
  if (waitsToReply()) return "It is the page's turn. Press Reply, or make its move yourself.";
  const again = verdict?.movesAgain ? " again" : "";
  if (now.side === BOTH) return `It is the ${game.sides[sideAt(here())]}'s turn${again}. Pick a move from the list.`;
  if (replies()) return `${replies()}Your turn.`;
  return `Your turn${again}. Pick a move from the list, and the page replies.`;
}

function showSides() {
  const name = playerName(sideAt(here()));
  byId("side").value = now.side;
  byId("list-name").textContent = isOver(here().node) ? "Moves" : `Moves for ${name}`;
  byId("hint").textContent = waitsToReply() ? "Reply" : "Hint";
}

function setUpSides() {
  const sides = game.sides.map((name, side) => new Option(game.nicknames ? `${name} (${game.nicknames[side]})` : name, side));
  byId("side").append(...sides, new Option("both sides", BOTH));
  byId("side").onchange = (event) => takeSide(Number(event.target.value));
  byId("side").parentElement.hidden = false;
}
