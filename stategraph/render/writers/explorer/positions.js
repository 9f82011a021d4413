// A position is where the player stands: a `node`, and under a key which `real` member of its class.
// That is a list of numbers: an order of the symbols that moves rename, or a place among the real
// states that are listed. It is empty where neither is known. real_states.py has the reasons.

const { renamings, real: listed } = data;

function positionOf(node) {
  if (renamings) return { node, real: [...renamings.symbols.keys()] };
  return { node, real: listed?.ofNode[node] >= 0 ? [listed.ofNode[node]] : [] };
}

function isPosition({ node, real }) {
  if (!(Number.isInteger(node) && node >= 0 && node < size)) return false;
  if (!renamings) return !real.length || (real.length === 1 && listed?.nodes[real[0]] === node);
  return real.length === renamings.symbols.length && real.every((_, place) => real.includes(place));
}

const renamed = (real) => new Map(real.map((to, from) => [renamings.symbols[from], renamings.symbols[to]]));

/** What a position shows: text, or the rows of a board. */
function shownAt({ node, real }) {
  if (!real.length) return data.states[node];
  if (listed) return listed.states[real[0]];
  const letters = renamed(real);
  const rename = (text) => Array.from(text, (letter) => letters.get(letter) ?? letter).join("");
  return isBoard(data.states[node]) ? data.states[node].map(rename) : rename(data.states[node]);
}

/** The positions that one move leads to, each with its `action`, its `cost` and its `choice`. */
function movesAt(position) {
  if (chance) return outcomesAt(position);
  if (!game) return movesByRules(position);
  // A graph that was explored without the game's outcome goes on after the end.
  if (isOver(position.node)) return [];
  return movesByRules(position).map((move) => judged(position, move));
}

function movesByRules({ node, real }) {
  const made = ([name, cost, written], choice, node, real) => {
    return { node, real, choice, cost, name, action: cost === 1 ? name : `${name} (${written})` };
  };
  if (listed && real.length) {
    const moves = listed.moves[real[0]];
    return Array.from({ length: moves.length / 3 }, (_, choice) => {
      const [label, target, known] = moves.slice(3 * choice, 3 * choice + 3);
      return made(listed.actions[label], choice, target, known < 0 ? positionOf(target).real : [known]);
    });
  }
  const word = (letter) => (isBoard(data.states[node]) ? data.cells[letter][2] : letter);
  const names = new Map(renamings ? Array.from(renamed(real), (pair) => pair.map(word)) : []);
  return movesFrom(node).map((move, choice) => {
    const [[name, ...cost], target] = [data.actions[data.labels[move]], data.targets[move]];
    const action = name.replace(/[A-Za-z0-9]+|\S/gu, (each) => names.get(each) ?? each);
    const after = renamings?.orders[renamings.ofMove[move]].map((place) => real[place]);
    return made([action, ...cost], choice, target, after ?? positionOf(target).real);
  });
}

/** The move from a position that a move of the graph stands for. */
function moveLike(position, move) {
  const moves = movesAt(position);
  if (!(listed && position.real.length)) return moves[move - offsets[position.node]];
  const cost = data.actions[data.labels[move]][1];
  return moves.find((each) => each.node === data.targets[move] && each.cost === cost);
}

/** Whether a move may show another member of a class than the one that it leads to. */
function mayStandIn({ real }, { choice }) {
  return data.keyed && !renamings && !(real.length && listed.moves[real[0]][3 * choice + 2] >= 0);
}
