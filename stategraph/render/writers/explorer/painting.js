// Paints the map. A view puts the place (x, y) at the pixel (x * scale + left, y * scale + top).

const COLORS = { path: "#d55e00", start: "#0072b2", ink: "#1a1a1a", soft: "#595959" };
const MOST_LINES = 60000;
const MOST_BOXES = 500;
const MOST_ZOOM = 2.4;
/** The pixels to a point at which a box's letters are 12 pixels high. Below 3/4 of it, a node is a dot. */
const READABLE = Math.min(12 / data.letterSize, 1.5);

const xOf = (view, node) => data.x[node] * view.scale + view.left;
const yOf = (view, node) => data.y[node] * view.scale + view.top;
const boxZoom = (view) => Math.min(data.boxScale * view.scale, MOST_ZOOM);
const endsOf = (move) => [sources[move], data.targets[move]];

function radiusOf(view) {
  const room = data.boxScale * view.scale * Math.min(...data.box) * 0.42;
  const least = size < 20000 ? 2.2 : 1;
  return Math.min(Math.max(room, Math.min(least * Math.sqrt(view.zoom), 4), least), 7);
}

/** Half the width and height of a node as it is drawn. */
function halves(view, boxes) {
  return boxes ? data.box.map((side) => (side * boxZoom(view)) / 2) : [radiusOf(view), radiusOf(view)];
}

function nodesInView(view, width, height, margin) {
  const nodes = [];
  for (let node = 0; node < size; node++) {
    const [x, y] = [xOf(view, node), yOf(view, node)];
    if (x < -margin || y < -margin || x > width + margin || y > height + margin) continue;
    if (!(rolesOf(node) & Role.HIDDEN)) nodes.push(node);
  }
  return nodes;
}

/** Paint the whole graph. Returns whether nodes are boxes, and how much was painted. */
function paintGraph(pen, view, width, height) {
  const nodes = nodesInView(view, width, height, Math.max(...halves(view, true)));
  const inView = new Uint8Array(size);
  for (const node of nodes) inView[node] = 1;
  const boxes = boxZoom(view) >= 0.749 * readableZoom() && nodes.length <= MOST_BOXES;
  const moves = [];
  data.targets.forEach((target, move) => {
    const source = sources[move];
    if (!(inView[source] || inView[target]) || rolesOf(target) & Role.HIDDEN) return;
    // The two moves of a two-way edge are one line, except that each has its arrow.
    if (boxes || !data.twoWay || source < target) moves.push(move);
  });
  const lines = moves.length <= MOST_LINES ? moves : [];
  const opacity = Math.max(0.04, Math.min(boxes ? 0.7 : 0.5, data.opacity * view.zoom));
  const color = boxes ? `rgb(96 96 96 / ${opacity})` : `rgb(150 150 150 / ${opacity})`;
  paintLinks(pen, view, lines.map(endsOf), boxes, color, boxes ? 1.2 : 0.8);
  const signed = boxes ? [] : paintPoints(pen, view, nodes);
  if (search && searchIsOver()) paintLinks(pen, view, data.path.map(endsOf), boxes, COLORS.path, 2.5);
  if (boxes) for (const node of nodes) paintBox(pen, view, node, data.states[node]);
  if (boxes && lines.length < 600) paintLabels(pen, view, lines);
  for (const node of signed) {
    const large = signed.length <= 12 || node === start;
    paintSign(pen, node, xOf(view, node), yOf(view, node), large ? 22 : 2.5 * radiusOf(view) + 6);
  }
  return { boxes, linesLeftOut: lines !== moves, work: lines.length + nodes.length * (boxes ? 40 : 1) };
}

/** The ends of the line between two nodes, at the rims of their boxes if they have any. */
function segment(view, a, b, boxes) {
  const [x, y, toX, toY] = [xOf(view, a), yOf(view, a), xOf(view, b), yOf(view, b)];
  if (!boxes) return [x, y, toX, toY];
  const [[w, h], across, down] = [halves(view, true), toX - x, toY - y];
  const share = Math.min(w / Math.abs(across), h / Math.abs(down), 0.5);
  // Between rows a line joins the edges that face each other, and so passes behind no box.
  const facing = data.inRows && Math.abs(down) > 2 * h;
  const [dx, dy] = facing ? [0.7 * w * Math.tanh(across / (4 * w)), h * Math.sign(down)] : [across * share, down * share];
  return [x + dx, y + dy, toX - dx, toY - dy];
}

/** Lines between pairs of nodes. Between boxes they have arrowheads, unless the graph has no ways. */
function paintLinks(pen, view, links, boxes, color, lineWidth) {
  const [w, h] = halves(view, boxes);
  Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth });
  for (const [a, b] of links) {
    const isTurned = search && data.roles[b] & Role.BACKWARD;
    const [x, y, toX, toY] = isTurned ? segment(view, b, a, boxes) : segment(view, a, b, boxes);
    pen.beginPath(); // one long path is far slower to stroke than many short ones
    if (a === b) pen.arc(xOf(view, a) + w, yOf(view, a), Math.min(h, 12), -1.57, 1.57);
    else {
      pen.moveTo(x, y);
      pen.lineTo(toX, toY);
    }
    pen.stroke();
    if (!boxes || !(data.directed || lineWidth > 2) || a === b) continue;
    const [angle, length] = [Math.atan2(toY - y, toX - x), 6 + 2 * lineWidth];
    pen.beginPath();
    pen.moveTo(toX, toY);
    for (const turn of [-0.38, 0.38]) pen.lineTo(toX - length * Math.cos(angle + turn), toY - length * Math.sin(angle + turn));
    pen.fill();
  }
}

/** In a search and on a map, where a line has one label for both its ways. */
function paintLabels(pen, view, moves) {
  Object.assign(pen, { font: `${9.5 * boxZoom(view)}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { fillStyle: COLORS.soft, strokeStyle: "#fff", lineWidth: 6, lineJoin: "round" });
  const along = search ? 0.62 : 0.5; // a tree's lines are farthest apart near the children
  for (const move of search || !data.directed ? moves : []) {
    const [x, y, toX, toY] = segment(view, ...endsOf(move), true);
    const label = [data.lineLabels[data.labels[move]], x + along * (toX - x), y + along * (toY - y)];
    if (sources[move] === data.targets[move]) continue;
    pen.strokeText(...label);
    pen.fillText(...label);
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
    if (roles & (Role.START | Role.GOAL | Role.STRUCK | Role.MARKED)) {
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
    const rim = data.rims[color]; // so pale a point would be lost among the lines
    pen.strokeStyle = roles & Role.DEAD ? COLORS.ink : (rim ?? color);
    if (rim || roles & (Role.OPEN | Role.DEAD)) pen.stroke();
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
  [Role.STRUCK, "×", "#808080", "pruned or discarded", "╱"],
  [Role.MARKED, "◎", COLORS.path, data.pathName, "▢"],
  [Role.OPEN, "○", COLORS.soft, data.openName, "╍"],
  [Role.DEAD, "□", COLORS.ink, "dead end"],
];

function paintBox(pen, view, node, shown) {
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
  const [head, foot] = data.smallPrint.map((points) => points * zoom);
  const [wide, ink] = [2 * w - 6 * zoom, inkOn(fill)];
  paintState(pen, shown, x, y + (head - foot) / 2, wide, 2 * h - 8 * zoom - head - foot, zoom, ink);
  if (head) paintLines(pen, nameOf(node), x, y - h + 8 * zoom, wide, head, 9.5 * zoom, ink);
  if (foot) paintLines(pen, data.sums[node], x, y + h - 8 * zoom, wide, foot, 9.5 * zoom, ink);
  if (roles & Role.STRUCK) {
    pen.beginPath();
    pen.moveTo(x - w, y + h);
    pen.lineTo(x + w, y - h);
    Object.assign(pen, { strokeStyle: COLORS.soft, lineWidth: 1.5 });
    pen.stroke();
  }
  if (roles & (Role.START | Role.GOAL | Role.DEAD)) paintSign(pen, node, x - w - 10, y - h + 4, 17, ~Role.MARKED);
}

/** What changes with every click: the matches, the moves played and to come, and where one is. */
function paintMarks(pen, view, boxes) {
  const [[w, h], { node }] = [halves(view, boxes), here()];
  const ring = (node, color, lineWidth, gap) => {
    pen.beginPath();
    const [x, y] = [xOf(view, node) - w - gap, yOf(view, node) - h - gap];
    pen.roundRect(x, y, 2 * (w + gap), 2 * (h + gap), boxes ? gap + 3 * boxZoom(view) : 99);
    Object.assign(pen, { strokeStyle: color, lineWidth });
    pen.stroke();
  };
  for (const match of now.matches.slice(0, 300)) ring(match.node, "#cc3399", 1.5, 3);
  if (!search) {
    const played = now.trail.flatMap((to, at) => (to.choice >= 0 ? [[now.trail[at - 1].node, to.node]] : []));
    paintLinks(pen, view, played, boxes, COLORS.start, 2.5);
    if (!boxes) paintLinks(pen, view, movesFrom(node).map(endsOf), false, COLORS.ink, 1.2);
    const ahead = now.showsSolution ? route().ahead : [];
    paintLinks(pen, view, ahead.map(endsOf), boxes, COLORS.path, 2.5);
    const crossed = boxes && !data.directed ? played.flatMap(([a, b]) => movesFrom(a).filter((m) => data.targets[m] === b)) : [];
    if (boxes) paintLabels(pen, view, [...crossed, ...ahead]);
  }
  if (boxes) paintBox(pen, view, node, shownAt(here())); // the real state, over any that crowd it
  if (!boxes) ring(node, "#fff", 6, 6);
  ring(node, COLORS.ink, boxes ? 4 : 2.5, boxes ? 0 : 6);
}
