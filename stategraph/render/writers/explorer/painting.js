// Paints the map. A view puts the place (x, y) at the pixel (x * scale + left, y * scale + top).

const COLORS = { path: "#d55e00", start: "#0072b2", ink: "#1a1a1a" };
const MOST_LINES = 60000;
const MOST_BOXES = 500;
const MOST_ZOOM = 2.2;

const xOf = (view, node) => data.x[node] * view.scale + view.left;
const yOf = (view, node) => data.y[node] * view.scale + view.top;
const boxZoom = (view) => Math.min(data.boxScale * view.scale, MOST_ZOOM);

function radiusOf(view) {
  const room = data.boxScale * view.scale * Math.min(...data.box) * 0.42;
  return Math.min(Math.max(room, Math.min(0.9 * Math.sqrt(view.zoom), 4), 1), 7);
}

/** Half the width and height of a node as it is drawn. */
function halves(view, boxes) {
  return boxes ? data.box.map((side) => (side * boxZoom(view)) / 2) : [radiusOf(view), radiusOf(view)];
}

/** Paint the whole graph. Returns whether nodes are boxes, and how much was painted. */
function paintGraph(pen, view, width, height) {
  const margin = Math.max(...halves(view, true));
  const inView = new Uint8Array(size);
  const nodes = [];
  for (let node = 0; node < size; node++) {
    const [x, y] = [xOf(view, node), yOf(view, node)];
    if (x < -margin || y < -margin || x > width + margin || y > height + margin) continue;
    if (rolesOf(node) & Role.HIDDEN) continue;
    inView[node] = 1;
    nodes.push(node);
  }
  const boxes = boxZoom(view) >= 0.55 && nodes.length <= MOST_BOXES;
  const moves = [];
  data.targets.forEach((target, move) => {
    const source = sources[move];
    if (!(inView[source] || inView[target]) || rolesOf(target) & Role.HIDDEN) return;
    // The two moves of a two-way edge are one line, except that each has its arrow.
    if (boxes || !data.twoWay || source < target) moves.push(move);
  });
  const lines = moves.length <= MOST_LINES ? moves : [];
  const opacity = Math.max(0.05, Math.min(boxes ? 0.7 : 0.5, data.opacity * view.zoom));
  paintMoves(pen, view, lines, boxes, `rgb(96 96 96 / ${opacity})`, boxes ? 1.2 : 0.8);
  const signed = boxes ? [] : paintPoints(pen, view, nodes);
  if (searchIsOver()) paintMoves(pen, view, data.path, boxes, COLORS.path, 2.5);
  if (boxes) for (const node of nodes) paintBox(pen, view, node);
  for (const node of signed) {
    const large = signed.length <= 12 || node === start;
    paintSign(pen, node, xOf(view, node), yOf(view, node), large ? 22 : 2.5 * radiusOf(view) + 6);
  }
  return { boxes, linesLeftOut: lines !== moves, work: lines.length + nodes.length * (boxes ? 40 : 1) };
}

function paintMoves(pen, view, moves, boxes, color, lineWidth) {
  const [w, h] = halves(view, boxes);
  Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth });
  for (const move of moves) {
    const [a, b] = [sources[move], data.targets[move]];
    // Between rows a line joins the edges that face each other, and so passes behind no box.
    const edge = boxes && data.inRows ? h * Math.sign(data.y[b] - data.y[a]) : 0;
    const [across, down] = [xOf(view, b) - xOf(view, a), yOf(view, b) - yOf(view, a)];
    const side = edge && 0.7 * w * Math.tanh(across / (4 * w));
    const [x, y] = [xOf(view, b) - side, yOf(view, b) - edge];
    const [dx, dy] = [across - 2 * side, down - 2 * edge];
    pen.beginPath(); // one long path is far slower to stroke than many short ones
    if (a === b) pen.arc(x + w, y, Math.min(h, 12), 0, 7);
    else {
      pen.moveTo(x - dx, y - dy);
      pen.lineTo(x, y);
    }
    pen.stroke();
    if (!boxes || !data.directed || a === b) continue;
    const back = edge ? 0 : Math.min(w / Math.abs(dx), h / Math.abs(dy));
    const [tipX, tipY, angle] = [x - dx * back, y - dy * back, Math.atan2(dy, dx)];
    pen.beginPath();
    pen.moveTo(tipX, tipY);
    for (const turn of [-0.38, 0.38]) {
      const length = 6 + 2 * lineWidth;
      pen.lineTo(tipX - length * Math.cos(angle + turn), tipY - length * Math.sin(angle + turn));
    }
    pen.fill();
  }
}

/** Returns the nodes that need a sign instead. */
function paintPoints(pen, view, nodes) {
  const radius = radiusOf(view);
  const special = [];
  pen.lineWidth = Math.max(radius / 3, 0.7);
  for (const node of nodes) {
    const [x, y, roles] = [xOf(view, node), yOf(view, node), rolesOf(node)];
    const color = now.coloring.colors[shadeOf(node)];
    if (roles & (Role.START | Role.GOAL | Role.STRUCK | (data.path.length ? 0 : Role.MARKED))) {
      special.push(node);
      if (roles & (Role.START | Role.GOAL | Role.STRUCK)) continue;
    }
    pen.fillStyle = roles & Role.OPEN ? "#fff" : color;
    if (radius < 2 && !(roles & Role.OPEN)) {
      pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      continue;
    }
    pen.beginPath();
    if (roles & Role.DEAD) pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
    else pen.arc(x, y, radius, 0, 7);
    pen.fill();
    pen.strokeStyle = roles & Role.DEAD ? COLORS.ink : color;
    if (roles & (Role.OPEN | Role.DEAD)) pen.stroke();
  }
  return special;
}

function paintSign(pen, node, x, y, fontSize, among = -1) {
  const [, sign, fillStyle] = SIGNS.find(([role]) => rolesOf(node) & role & among);
  const font = `${fontSize}px system-ui, sans-serif`;
  Object.assign(pen, { font, fillStyle, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3 });
  if (fontSize > 16) pen.strokeText(sign, x, y);
  pen.fillText(sign, x, y);
}

/** A role, its sign, colour and name, and how boxes show it if not by that sign. */
const SIGNS = [
  [Role.START, "▼", COLORS.start, "start"],
  [Role.GOAL, "★", COLORS.ink, "goal"],
  [Role.STRUCK, "×", "#808080", "pruned", "╱"],
  [Role.MARKED, data.path.length ? "━" : "◎", COLORS.path, data.pathName],
  [Role.OPEN, "○", "#595959", data.openName, "╍"],
  [Role.DEAD, "□", COLORS.ink, "dead end"],
];

function paintBox(pen, view, node) {
  const [x, y, roles, zoom] = [xOf(view, node), yOf(view, node), rolesOf(node), boxZoom(view)];
  const [w, h] = halves(view, true);
  const fill = roles & (Role.OPEN | Role.STRUCK) ? "#ffffff" : now.coloring.colors[shadeOf(node)];
  pen.beginPath();
  pen.roundRect(x - w, y - h, 2 * w, 2 * h, 3 * zoom);
  pen.fillStyle = fill;
  pen.fill();
  pen.setLineDash(roles & Role.OPEN ? [4, 3] : []);
  pen.strokeStyle = roles & Role.MARKED ? COLORS.path : "#707070";
  pen.lineWidth = roles & Role.MARKED ? 3 : 1;
  pen.stroke();
  pen.setLineDash([]);
  const head = search ? 10 * zoom : 0;
  paintState(pen, node, x, y + head / 2, 2 * w - 8 * zoom, 2 * h - 8 * zoom - head, zoom, inkOn(fill));
  if (search) paintLines(pen, nameOf(node), x, y - h + 7 * zoom, 2 * w, head, 8 * zoom, inkOn(fill));
  if (roles & Role.STRUCK) {
    pen.beginPath();
    pen.moveTo(x - w, y + h);
    pen.lineTo(x + w, y - h);
    Object.assign(pen, { strokeStyle: "#595959", lineWidth: 1.5 });
    pen.stroke();
  }
  if (roles & (Role.START | Role.GOAL | Role.DEAD)) paintSign(pen, node, x - w - 8, y - h + 4, 17, ~Role.MARKED);
}

/** What changes with every click: the matches, the moves played, and the current state. */
function paintMarks(pen, view, boxes) {
  const [w, h] = halves(view, boxes);
  const ring = (node, color, lineWidth, gap) => {
    pen.beginPath();
    const [x, y] = [xOf(view, node) - w - gap, yOf(view, node) - h - gap];
    pen.roundRect(x, y, 2 * (w + gap), 2 * (h + gap), boxes ? gap + 3 * boxZoom(view) : 99);
    Object.assign(pen, { strokeStyle: color, lineWidth });
    pen.stroke();
  };
  for (const node of now.matches.slice(0, 300)) ring(node, "#cc3399", 1.5, 3);
  const played = now.trail.map(({ move }) => move).filter((move) => move >= 0);
  if (!boxes) {
    paintMoves(pen, view, played, false, COLORS.start, 2.5);
    paintMoves(pen, view, shownMoves(current()), false, COLORS.ink, 1.2);
  }
  if (!boxes) ring(current(), "#fff", 6, 6);
  ring(current(), COLORS.ink, boxes ? 4 : 2.5, boxes ? 0 : 6);
}

const shownMoves = (node) => movesFrom(node).filter((m) => !(rolesOf(data.targets[m]) & Role.HIDDEN));
