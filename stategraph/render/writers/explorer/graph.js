// The graph, as data.py wrote it. These scripts are joined into one module, in page.py's order.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const Role = data.roleBits;
const size = data.roles.length;
const { search, game, chance, prospects } = data;
const DOOMED = -1; // as a distance
const WITHIN_CLASS = -2; // as a best move
const FIRST_LETTER = 0x23;

const offsets = new Int32Array(size + 1);
const sources = new Int32Array(data.targets.length);
data.degrees.forEach((degree, node) => {
  offsets[node + 1] = offsets[node] + degree;
  sources.fill(node, offsets[node], offsets[node + 1]);
});

const { starts } = data;
const startSet = new Set(starts);
const isStart = (node) => startSet.has(node);
/** Of several, the one at which the solution begins. */
const start = starts.length > 1 && !data.search && isStart(sources[data.path[0]]) ? sources[data.path[0]] : (starts[0] ?? -1);

/** What the reader has done so far. */
const now = {
  /** The positions visited. One that a move led to has that move's `choice`; see positions.js. */
  trail: [],
  coloring: data.colorings[0],
  step: 0,
  showsSolution: data.pathIsOwn,
  matches: [],
  /** In a game, the reader's side, and the position from which the page is about to move. */
  side: 0,
  replyingTo: null,
  /** With chance, how many rolls were taken back since the last restart. */
  undone: 0,
};

const here = () => now.trail.at(-1);
const isMove = (position) => position.choice !== undefined;
const movesFrom = (node) => Array.from({ length: data.degrees[node] }, (_, i) => offsets[node] + i);
const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 12 });
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const shadeOf = (node) => now.coloring.shades.charCodeAt(node) - FIRST_LETTER;
const colorOf = (node) => now.coloring.colors[shadeOf(node)];
const searchIsOver = () => !search || now.step === search.steps;
const isDoomed = (node) => data.distance?.[node] === DOOMED || Boolean(data.doomed?.[node]);

/** A node's roles; in a search, as they stood after the step that is shown. */
function rolesOf(node) {
  if (searchIsOver()) return data.roles[node];
  if (search.born[node] > now.step) return Role.HIDDEN;
  const kept = data.roles[node] & (Role.START | Role.GOAL | Role.BACKWARD);
  if (search.reasons[node] && search.dropped[node] <= now.step) return kept | Role.STRUCK;
  return search.order[node] && search.order[node] <= now.step ? kept : kept | Role.OPEN;
}

/** A search node's number in the table, and the step that expanded it. */
function nameOf(node) {
  if (!search || search.names[node] === null) return "";
  const order = search.order[node];
  return `S${search.names[node]}${order && order <= now.step ? ` #${order - search.before[search.rounds[node]]}` : ""}`;
}

/** An element. Strings become text, never markup. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Unlike `disabled`, this leaves the keyboard's focus where it is. */
const enable = (id, on) => byId(id).setAttribute("aria-disabled", !on);
