// The theme, and the styles that the user gave to nodes and moves.

const COLORS = data.theme;
const DASHES = { solid: [], dashed: [4, 3], dotted: [1, 3] };

const nodeStyle = (node) => data.styles[data.nodeStyles[node] ?? 0];
const moveStyle = (move) => data.styles[data.moveStyles[move] ?? 0];
const isStyled = (move) => data.moveStyles[move] > 0;
const shapeOf = (node) => nodeStyle(node).shape ?? (data.isAutomaton ? "circle" : "box");

/** Begin the path of a shape that reaches `w` across and `h` down from its middle. */
function outline(pen, shape, x, y, w, h, corner) {
  pen.beginPath();
  if (shape === "box" || shape === "none") pen.roundRect(x - w, y - h, 2 * w, 2 * h, corner);
  else if (shape !== "diamond") pen.ellipse(x, y, w, h, 0, 0, 2 * Math.PI);
  else for (const [across, down] of [[0, -h], [w, 0], [0, h], [-w, 0]]) pen.lineTo(x + across, y + down);
  pen.closePath();
}

/** How much of the way (`across`, `down`) from its middle lies within a node. */
function shareWithin(node, w, h, across, down) {
  const [x, y] = [Math.abs(across) / w, Math.abs(down) / h];
  const shape = shapeOf(node);
  const reach = shape === "diamond" ? x + y : shape === "box" || shape === "none" ? Math.max(x, y) : Math.hypot(x, y);
  return Math.min(1 / reach, 0.5);
}

/** Stroke the path as a style says, and otherwise as given. */
function strokeAs(pen, style, color, width, line = "solid") {
  if (style.width === 0) return;
  Object.assign(pen, { strokeStyle: style.color ?? color, lineWidth: style.width ? 1.3 * style.width : width });
  pen.setLineDash(DASHES[style.line ?? line]);
  pen.stroke();
  pen.setLineDash([]);
}

/** Words with a rim of paper, so that they can be read on lines. */
function paintWords(pen, text, x, y, fontSize, color, ground = COLORS.paper) {
  Object.assign(pen, { font: `${fontSize}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { fillStyle: color, strokeStyle: ground, lineWidth: 6, lineJoin: "round" });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

/** The frames of the groups, which keep `w` and `h` pixels from the middles of their nodes. */
function paintFrames(pen, view, w, h) {
  for (const [name, ...corners] of data.frames) {
    const [left, top, right, bottom] = corners.map((at, i) => at * view.scale + (i % 2 ? view.top : view.left));
    Object.assign(pen, { strokeStyle: COLORS.line, lineWidth: 1 });
    pen.strokeRect(left - w, top - h, right - left + 2 * w, bottom - top + 2 * h);
    paintWords(pen, name, (left + right) / 2, top - h, 13, COLORS.soft);
  }
}
