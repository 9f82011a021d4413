// What the map shows, in words: under it, and in a saved picture.

const ROLES_USED = data.roles.reduce((all, roles) => all | roles, search ? Role.OPEN : 0);
const MEASURES = { g: "cost so far", h: "estimate of the rest", f: "g + h" };

function about() {
  const what = search ? "node of the search" : data.merged ? "group of states" : data.keyed ? "class of states" : "state";
  if (painted?.boxes) return `Each card is a ${what}, and each line ${chance ? "an outcome of a move" : "a move"}.`;
  const hidden = `${isBoard(data.states[0]) ? "boards" : "states"}${painted?.linesLeftOut ? " and moves" : ""}`;
  return `Zoom in to see the ${hidden}. Each dot is a ${what}.`;
}

/** Each entry is a sign, its colour and its meaning. A scale has a list of colours, and no sign. A heading has neither. */
function legend() {
  const entries = [[painted?.boxes ? "▣" : "◉", COLORS.ink, "you are here"]];
  for (const [role, sign, color, name, onBoxes] of SIGNS) {
    const inAutomaton = data.isAutomaton && { start: "→", goal: "◎" }[name];
    if (ROLES_USED & role) entries.push([(painted?.boxes && (inAutomaton || onBoxes)) || sign, color, name]);
  }
  if (!search) entries.push(["━", COLORS.start, game ? "moves played" : "your moves"]);
  if (data.hasPolicy) entries.push(["━", COLORS.path, "policy"]);
  const bestName = game ? "best play" : "solution";
  if (search ? searchIsOver() && data.path.length : now.showsSolution) entries.push(["━", COLORS.path, data.pathIsOwn ? data.pathName : bestName]);
  if (search) entries.push(["S4", COLORS.ink, "node number 4"], ["#4", COLORS.ink, "taken from the frontier at step 4"]);
  for (const name of data.measures) entries.push([name, COLORS.ink, MEASURES[name]]);
  const { title, colors, scale, ramp, names } = now.coloring;
  if (scale) entries.push(["", ramp, `${title}: ${scale[0]} to ${scale[1]}`]);
  else if (names.length && names.every(([, name]) => name !== title)) entries.push(["", null, `${title}:`]);
  return [...entries, ...names.map(([shade, name]) => ["●", colors[shade], name])];
}

function showLegend() {
  const entries = legend().map(([sign, color, name]) => {
    if (!color) return element("span", "heading", name);
    const mark = element("b", sign ? "" : "ramp", sign);
    Object.assign(mark.style, sign ? { color } : { background: `linear-gradient(to right, ${color[0]}, ${color})` });
    return element("span", "", mark, name);
  });
  byId("legend").replaceChildren(...entries);
  byId("about").textContent = about();
}

/** Paint the legend in rows from a height, and return the height below them. */
function paintLegend(pen, top, width) {
  Object.assign(pen, { font: "14px system-ui, sans-serif", textAlign: "left", textBaseline: "middle" });
  let [x, y] = [12, top + 12];
  for (const [sign, color, name] of legend()) {
    const mark = color ? (sign ? pen.measureText(sign).width : 80) + 5 : 0;
    const whole = mark + pen.measureText(name).width + 16;
    if (x > 12 && x + whole > width) [x, y] = [12, y + 20];
    (sign ? [color] : (color ?? [])).forEach((fillStyle, place, colors) => {
      pen.fillStyle = fillStyle;
      if (sign) pen.fillText(sign, x, y);
      else pen.fillRect(x + (80 * place) / colors.length, y - 6, 80 / colors.length + 0.5, 11);
    });
    pen.fillStyle = COLORS.soft;
    pen.fillText(name, x + mark, y);
    x += whole;
  }
  return y + 16;
}
