// Pan and zoom. A large graph is painted once it is at rest; until then its last painting moves.

const canvas = byId("map");
const painting = document.createElement("canvas");
const view = { scale: 1, left: 0, top: 0, zoom: 1 };
const extent = [data.x, data.y].map((places) => places.reduce((a, b) => Math.max(a, b), 0));
const QUICK = 2500;
const TAP = 8; // pixels; a pointer that travels farther drags the map
const SMALL = search ? 130 : 60; // nodes; so few are worth reading one by one
const printing = matchMedia("print");
let room = [canvas.clientWidth, canvas.clientHeight];
let painted = null;
let moved = false;
let frame = 0;
let rest = 0;

/** Where even one box would not fit the map at `READABLE`, what does fit. */
function readableZoom() {
  const across = Math.max(room[0] - 40, 50); // a sign stands beside the box
  return Math.min(READABLE, across / data.box[0], (0.9 * room[1]) / data.box[1]);
}

function fitScale() {
  const scales = room.map((side, i) => Math.max(side - 44, 50) / (extent[i] + data.box[i] * data.boxScale));
  return Math.min(...scales, (1.3 * MOST_ZOOM) / data.boxScale);
}

function repaint() {
  clearTimeout(rest);
  const ratio = window.devicePixelRatio;
  for (const sheet of [canvas, painting]) Object.assign(sheet, { width: room[0] * ratio || 1, height: room[1] * ratio || 1 });
  const pen = painting.getContext("2d");
  pen.scale(ratio, ratio);
  painted = { ...view, ratio, ...paintGraph(pen, view, ...room) };
  showLegend();
  present();
  canvas.setAttribute("aria-busy", false);
}

function present() {
  const pen = canvas.getContext("2d");
  const grown = view.scale / painted.scale;
  pen.setTransform(painted.ratio, 0, 0, painted.ratio, 0, 0);
  pen.clearRect(0, 0, canvas.width / painted.ratio, canvas.height / painted.ratio);
  const [width, height] = [painting.width, painting.height].map((side) => (side * grown) / painted.ratio);
  pen.drawImage(painting, view.left - painted.left * grown, view.top - painted.top * grown, width, height);
  if (size) paintMarks(pen, view, painted.boxes);
}

/** Show the map in the next frame. With `stale`, the graph itself has to be painted again. */
function refresh(stale) {
  if (stale) {
    clearTimeout(rest);
    rest = setTimeout(repaint, 140);
    canvas.setAttribute("aria-busy", true);
  }
  keepAddress();
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    // A painting of a small part says nothing of how long a wider view would take.
    const quick = painted && painted.work < QUICK && (size < QUICK || view.scale >= painted.scale);
    if (painted && !quick) present();
    else repaint();
  });
}

/** Put the place (x, y) of the graph at a pixel, at a scale, as far as the graph stays in sight. */
function look(scale, [x, y], pixel = room.map((side) => side / 2)) {
  const [left, top] = [x, y].map((place, i) => {
    const [span, margin] = [extent[i] * scale, 40];
    const [least, most] = [Math.min(room[i] / 2 - span, margin), Math.max(room[i] / 2, room[i] - span - margin)];
    return Math.min(Math.max(pixel[i] - place * scale, least), most);
  });
  Object.assign(view, { scale, left, top, zoom: scale / fitScale() });
  moved = true;
  refresh(true);
}

const placeOf = (node) => [data.x[node], data.y[node]];
const placeAt = ([x, y]) => [(x - view.left) / view.scale, (y - view.top) / view.scale];
const middle = () => placeAt(room.map((side) => side / 2));
const withinLimits = (scale) => Math.min(Math.max(scale, fitScale() / 3), (8 * MOST_ZOOM) / data.boxScale);

const fit = () => look(fitScale(), extent.map((side) => side / 2));
const pan = (dx, dy) => look(view.scale, [0, 0], [view.left + dx, view.top + dy]);

function zoomAt(factor, pixel) {
  look(withinLimits(view.scale * factor), placeAt(pixel), pixel);
  keepInSight(pixel);
}

/** If the map shows no node clear of its edges, bring the nearest one to a pixel. */
function keepInSight(pixel) {
  const edge = Math.min(30, ...room.map((side) => side / 8));
  if (!size || nodesInView(view, ...room, -edge).length) return;
  const node = nodeAt(...pixel, [Infinity, Infinity]);
  const clear = halves(view, true).map((half, i) => {
    const margin = Math.min(edge + half, room[i] / 2);
    return Math.min(Math.max(pixel[i], margin), room[i] - margin);
  });
  look(view.scale, placeOf(node), clear);
}

/** Zoom so that the current state stays in view, and drifts toward the middle. */
function zoomBy(factor) {
  if (!size) return;
  const { node } = here();
  const pixel = [xOf(view, node), yOf(view, node)].map((at, i) => {
    const centre = room[i] / 2;
    return Math.abs(at - centre) > centre ? centre : centre + (at - centre) / Math.max(factor, 1);
  });
  look(withinLimits(view.scale * factor), placeOf(node), pixel);
}

/** Show the current state at a scale, with as much of the graph around it as there is room for. */
function lookHere(scale) {
  const centre = placeOf(here().node).map((place, i) => {
    const reach = (room[i] / 2 - (data.box[i] * boxZoom({ scale })) / 2 - 22) / scale;
    return reach > extent[i] / 2 ? extent[i] / 2 : Math.min(Math.max(place, reach), extent[i] - reach);
  });
  look(scale, centre);
}

function zoomHere() {
  let scale = Math.max(view.scale, readableZoom() / data.boxScale);
  const around = () => ({ scale, left: room[0] / 2 - data.x[here().node] * scale, top: room[1] / 2 - data.y[here().node] * scale });
  const isCrowded = () => nodesInView(around(), ...room, Math.max(...halves({ scale }, true))).length > MOST_BOXES / 2;
  while (isCrowded() && scale < withinLimits(Infinity)) scale *= 1.5;
  lookHere(scale);
}

/** The first view: the whole graph, unless it is small and could not then be read. */
function lookFirst() {
  const share = (fitScale() * data.boxScale) / readableZoom();
  if (size && share < 0.8 && (size <= SMALL || share > 0.6)) lookHere(readableZoom() / data.boxScale);
  else fit();
  moved = false;
}

/** Pan to the current state, unless it and, among boxes, the next ones are in view. */
function reveal() {
  const { node } = here();
  const [w, h] = halves(view, painted?.boxes);
  const isIn = (each) => [xOf(view, each) - w, yOf(view, each) - h, room[0] - xOf(view, each) - w, room[1] - yOf(view, each) - h].every((gap) => gap > 4);
  const next = painted?.boxes && size <= SMALL ? movesFrom(node).map((move) => data.targets[move]) : [];
  if (![node, ...next.filter((each) => !(rolesOf(each) & Role.HIDDEN))].every(isIn)) lookHere(view.scale);
}

/** The node nearest a pixel, of those at most `w` across and `h` down from it, or -1. */
function nodeAt(x, y, [w, h]) {
  let [nearest, least] = [-1, Infinity];
  for (let node = 0; node < size; node++) {
    const [dx, dy] = [Math.abs(xOf(view, node) - x), Math.abs(yOf(view, node) - y)];
    if (dx > w || dy > h || dx * dx + dy * dy >= least || rolesOf(node) & Role.HIDDEN) continue;
    [nearest, least] = [node, dx * dx + dy * dy];
  }
  return nearest;
}

function watchPointers(choose) {
  const down = new Map();
  let travelled = 0;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    travelled = down.size ? Infinity : 0;
    down.set(event.pointerId, [event.offsetX, event.offsetY]);
  };
  canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!down.has(pointerId)) return;
    const [oldX, oldY] = down.get(pointerId);
    const other = [...down].find(([id]) => id !== pointerId)?.[1];
    const gapTo = (a, b) => Math.hypot(a - other[0], b - other[1]) + 1;
    down.set(pointerId, [x, y]);
    travelled += Math.hypot(x - oldX, y - oldY);
    if (other) zoomAt(gapTo(x, y) / gapTo(oldX, oldY), other);
    else pan(x - oldX, y - oldY);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    down.delete(event.pointerId);
    if (!down.size && travelled >= TAP) keepInSight(room.map((side) => side / 2));
  };
  canvas.onclick = (event) => {
    const reach = halves(view, painted?.boxes).map((half) => Math.max(half, 14));
    const node = travelled < TAP && event.detail < 2 ? nodeAt(event.offsetX, event.offsetY, reach) : -1;
    if (node >= 0) choose(node);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoomAt(Math.exp(-event.deltaY / (event.ctrlKey ? 150 : 450)), [event.offsetX, event.offsetY]);
  };
  new ResizeObserver(() => {
    const [centre, next] = [middle(), [canvas.clientWidth, canvas.clientHeight]];
    if (printing.matches || String(next) === String(room)) return; // paper gets the painting as it is
    room = next;
    if (moved) look(view.scale, centre);
    else lookFirst();
  }).observe(canvas);
}
