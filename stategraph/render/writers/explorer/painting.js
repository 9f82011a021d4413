// Paints the map. A view puts the place (x, y) at the pixel (x * scale + left, y * scale + top).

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
    if (boxes || !data.twoWay || source < target || isStyled(move)) moves.push(move);
  });
  const lines = moves.length <= MOST_LINES ? moves : [];
  const opacity = Math.max(0.04, Math.min(boxes ? 0.7 : 0.5, data.opacity * view.zoom));
  const grey = `rgb(${boxes && !data.isDark ? "96 96 96" : "150 150 150"} / ${opacity})`;
  const color = boxes && data.isAutomaton ? COLORS.line : grey;
  paintFrames(pen, view, ...halves(view, boxes).map((half) => half + 10));
  paintLinks(pen, view, lines.filter((move) => !isStyled(move)).map(endsOf), boxes, color, boxes ? 1.2 : 0.8);
  for (const move of moves.filter(isStyled).slice(0, MOST_LINES)) {
    paintLinks(pen, view, [endsOf(move)], boxes, color, boxes ? 1.2 : 0.8, moveStyle(move));
  }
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
  // Between rows a line joins the edges that face each other, and so passes behind no box.
  const facing = data.inRows && Math.abs(down) > 2 * h;
  const rim = (node) => {
    if (facing && shapeOf(node) === "box") return [0.7 * w * Math.tanh(across / (4 * w)), h * Math.sign(down)];
    const share = shareWithin(node, w, h, across, down);
    return [across * share, down * share];
  };
  const [[dx, dy], [toDx, toDy]] = [rim(a), rim(b)];
  // Where the two ways may look different, each keeps to its own side.
  const aside = data.waysApart && movesFrom(b).some((move) => data.targets[move] === a) ? 4 / Math.hypot(across, down) : 0;
  const [right, below] = [aside * down, -aside * across];
  return [x + dx + right, y + dy + below, toX - toDx + right, toY - toDy + below];
}

/** Lines between pairs of nodes. Between boxes they have arrowheads, unless the graph has no ways. */
function paintLinks(pen, view, links, boxes, color, lineWidth, style = {}) {
  const [w, h] = halves(view, boxes);
  for (const [a, b] of links) {
    const isTurned = search && data.roles[b] & Role.BACKWARD;
    const [x, y, toX, toY] = isTurned ? segment(view, b, a, boxes) : segment(view, a, b, boxes);
    pen.beginPath(); // one long path is far slower to stroke than many short ones
    if (a === b && data.isAutomaton) pen.arc(xOf(view, a), yOf(view, a) - 1.25 * h, 0.45 * h, 2.2, 0.95);
    else if (a === b) pen.arc(xOf(view, a) + w, yOf(view, a), Math.min(h, 12), -1.57, 1.57);
    else {
      pen.moveTo(x, y);
      pen.lineTo(toX, toY);
    }
    strokeAs(pen, style, color, lineWidth);
    if (boxes && (data.directed || lineWidth > 2) && a !== b && style.width !== 0) paintArrowhead(pen, x, y, toX, toY);
  }
}

/** That of the line which was just stroked. */
function paintArrowhead(pen, x, y, toX, toY) {
  const [angle, length] = [Math.atan2(toY - y, toX - x), 6 + 2 * pen.lineWidth];
  pen.beginPath();
  pen.moveTo(toX, toY);
  for (const turn of [-0.38, 0.38]) pen.lineTo(toX - length * Math.cos(angle + turn), toY - length * Math.sin(angle + turn));
  pen.fillStyle = pen.strokeStyle;
  pen.fill();
}

/** Where lines have no labels, a styled one still has. A policy styles too many for that. */
function paintLabels(pen, view, moves) {
  const byEnds = new Map();
  for (const move of moves) {
    const standsOut = data.hasPolicy ? moveStyle(move).label : isStyled(move);
    if (!(data.linesAreLabelled || standsOut)) continue;
    const ends = String(endsOf(move));
    byEnds.set(ends, [...(byEnds.get(ends) ?? []), move]);
  }
  const fontSize = 9.5 * boxZoom(view);
  const [w, h] = halves(view, true);
  const along = search ? 0.62 : 0.5; // a tree's lines are farthest apart near the children
  for (const parallel of byEnds.values()) {
    const [a, b] = endsOf(parallel[0]);
    const texts = parallel.map((move) => moveStyle(move).label ?? data.lineLabels[data.labels[move]]);
    const text = [...new Set(texts)].join(", ");
    const [x, y, toX, toY] = segment(view, a, b, true);
    const beyond = data.isAutomaton ? [0, -1.7 * h - 0.7 * fontSize] : [w + 16 + 0.28 * fontSize * text.length, 0];
    const byLoop = [xOf(view, a) + beyond[0], yOf(view, a) + beyond[1]];
    const aside = data.waysApart && !search ? (0.7 * fontSize) / Math.hypot(toX - x, toY - y) : 0;
    const place = a === b ? byLoop : [x + along * (toX - x) + aside * (toY - y), y + along * (toY - y) - aside * (toX - x)];
    const { text_color, color, fill } = moveStyle(parallel.find(isStyled) ?? parallel[0]);
    paintWords(pen, text, ...place, fontSize, text_color ?? (fill && inkOn(fill)) ?? color ?? COLORS.soft, fill);
  }
}

/** Returns the nodes that need a sign instead. */
function paintPoints(pen, view, nodes) {
  const radius = radiusOf(view);
  const rimWidth = Math.max(radius / 3, 0.7);
  const special = [];
  for (const node of nodes) {
    const [x, y, roles, style] = [xOf(view, node), yOf(view, node), rolesOf(node), nodeStyle(node)];
    const color = style.fill ?? colorOf(node);
    if (roles & (Role.START | Role.GOAL | Role.STRUCK | Role.MARKED)) {
      special.push(node);
      if (roles & (Role.START | Role.GOAL | Role.STRUCK)) continue;
    }
    pen.fillStyle = roles & Role.OPEN ? COLORS.paper : color;
    if (radius < 2 && !(roles & Role.OPEN)) {
      pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      continue;
    }
    outline(pen, style.shape ?? (roles & Role.DEAD ? "box" : "circle"), x, y, radius, radius, 0);
    pen.fill();
    const rim = data.rims[color]; // so pale a point would be lost among the lines
    if (rim || style.color || roles & (Role.OPEN | Role.DEAD)) strokeAs(pen, style, roles & Role.DEAD ? COLORS.ink : (rim ?? color), rimWidth);
  }
  return special;
}

function paintSign(pen, node, x, y, fontSize, among = -1) {
  const [, sign, fillStyle] = SIGNS.find(([role]) => rolesOf(node) & role & among);
  const font = `${fontSize}px system-ui, sans-serif`;
  Object.assign(pen, { font, fillStyle, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { strokeStyle: COLORS.paper, lineWidth: 3 });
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
  const [style, shape] = [nodeStyle(node), shapeOf(node)];
  const isBlank = roles & (Role.OPEN | Role.STRUCK) || shape === "none";
  const fill = style.fill ?? (isBlank ? COLORS.paper : colorOf(node));
  const border = roles & Role.MARKED ? [COLORS.path, 3] : [COLORS.line, shape === "none" ? 0.01 : 1];
  const isDouble = shape === "double circle" || (data.isAutomaton && roles & Role.GOAL);
  for (const inset of isDouble ? [0, 3 * zoom] : [0]) {
    outline(pen, shape, x, y, w - inset, h - inset, 3 * zoom);
    pen.fillStyle = fill;
    pen.fill();
    strokeAs(pen, style, ...border, roles & Role.OPEN ? "dashed" : "solid");
  }
  const [head, foot] = data.smallPrint.map((points) => points * zoom);
  const [inner, tall] = data.inner.map((points) => points * zoom);
  const [wide, ink] = [inner - 6 * zoom, style.text_color ?? inkOn(fill)];
  paintState(pen, shown, x, y + (head - foot) / 2, wide, tall - 8 * zoom - head - foot, zoom, ink);
  if (head) paintLines(pen, nameOf(node), x, y - tall / 2 + 8 * zoom, wide, head, 9.5 * zoom, ink);
  if (foot) paintLines(pen, data.sums[node], x, y + tall / 2 - 8 * zoom, wide, foot, 9.5 * zoom, ink);
  if (style.note) paintWords(pen, style.note, x, y + h + 7 * zoom, 8.5 * zoom, COLORS.soft);
  if (roles & Role.STRUCK) {
    pen.beginPath();
    pen.moveTo(x - w, y + h);
    pen.lineTo(x + w, y - h);
    Object.assign(pen, { strokeStyle: COLORS.soft, lineWidth: 1.5 });
    pen.stroke();
  }
  if (!data.isAutomaton) {
    if (roles & (Role.START | Role.GOAL | Role.DEAD)) paintSign(pen, node, x - w - 10, y - h + 4, 17, ~Role.MARKED);
  } else if (roles & Role.START) {
    pen.beginPath();
    pen.moveTo(x - w - 20, y);
    pen.lineTo(x - w, y);
    strokeAs(pen, {}, COLORS.line, 1.2);
    paintArrowhead(pen, x - w - 20, y, x - w, y);
  }
}

/** What changes with every click: the matches, the moves played and to come, and where one is. */
function paintMarks(pen, view, boxes) {
  const [[w, h], { node }] = [halves(view, boxes), here()];
  const ring = (node, color, lineWidth, gap) => {
    const shape = boxes ? shapeOf(node) : "circle";
    outline(pen, shape, xOf(view, node), yOf(view, node), w + gap, h + gap, gap + 3 * boxZoom(view));
    Object.assign(pen, { strokeStyle: color, lineWidth });
    pen.stroke();
  };
  for (const match of now.matches.slice(0, 300)) ring(match.node, "#cc3399", 1.5, 3);
  if (!search) {
    const played = now.trail.flatMap((to, at) => (isMove(to) ? [[now.trail[at - 1].node, to.node]] : []));
    paintLinks(pen, view, played, boxes, COLORS.start, 2.5);
    if (!boxes) paintLinks(pen, view, movesFrom(node).map(endsOf), false, COLORS.ink, 1.2);
    const ahead = now.showsSolution ? route().ahead : [];
    paintLinks(pen, view, ahead.map(endsOf), boxes, COLORS.path, 2.5);
    const crossed = boxes && !data.directed ? played.flatMap(([a, b]) => movesFrom(a).filter((m) => data.targets[m] === b)) : [];
    if (boxes) paintLabels(pen, view, [...crossed, ...ahead]);
  }
  if (boxes) paintBox(pen, view, node, shownAt(here())); // the real state, over any that crowd it
  if (!boxes) ring(node, COLORS.paper, 6, 6);
  ring(node, COLORS.ink, boxes ? 4 : 2.5, boxes ? (data.nodeStyles[node] ? 4 : 0) : 6); // clear of a styled border
}
