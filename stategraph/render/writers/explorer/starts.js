// Where play begins, and the choice among several starts.

const hasSeveralStarts = !search && starts.length > 1;

const opening = () => positionOf(data.pathIsOwn ? sources[data.path[0]] : Math.max(start, 0));

/** Where Restart leads: the start that the reader went to last, from the menu or in any other way. */
function chosenStart() {
  const chosen = hasSeveralStarts && now.trail.findLast((position) => !isMove(position) && isStart(position.node));
  return chosen || opening();
}

function startOption(node) {
  const shown = data.states[node];
  const typed = (row) => row.map(([, , value]) => value || ".").join(" ");
  const text = isBoard(shown) ? cellsOf(shown).map(typed).join(" / ") : (shown.text ?? shown);
  return new Option(text.slice(0, 80), node);
}

function showStarts() {
  const menu = byId("start");
  const { node } = chosenStart();
  menu.value = node;
  // A long menu has only the first starts, and those that were found since.
  if (!menu.value && isStart(node)) {
    menu.prepend(startOption(node));
    menu.value = node;
  }
}

function setUpStarts() {
  const menu = byId("start");
  menu.append(...starts.slice(0, MOST_LISTED).map(startOption));
  if (starts.length > MOST_LISTED) {
    const rest = new Option("for the others, use Find or the map");
    menu.append(Object.assign(rest, { disabled: true }));
  }
  menu.onchange = () => jump(positionOf(Number(menu.value)), { begins: true });
  byId("start-name").textContent = `Start (${number(starts.length)})`;
  menu.parentElement.hidden = false;
}
