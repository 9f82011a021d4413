// Pan and zoom. A large graph is painted once it is at rest; until then its last painting moves.

const canvas = byId("map");
const painting = document.createElement("canvas");
const view = { scale: 1, left: 0, top: 0, zoom: 1 };
const extent = [data.x, data.y].map((places) => places.reduce((a, b) => Math.max(a, b), 0));
const QUICK = 2500;
let painted = null;
let fitScale = 1;
let moved = false;
let frame = 0;
let rest = 0;

function repaint() {
  const ratio = window.devicePixelRatio;
  for (const sheet of [canvas, painting]) {
    Object.assign(sheet, { width: canvas.clientWidth * ratio || 1, height: canvas.clientHeight * ratio || 1 });
  }
  const pen = painting.getContext("2d");
  pen.scale(ratio, ratio);
  painted = { ...view, ratio, ...paintGraph(pen, view, canvas.clientWidth, canvas.clientHeight) };
  showLegend();
  present();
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
  }
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    // A painting of a small part says nothing of how long a wider view would take.
    const quick = painted && painted.work < QUICK && (size < QUICK || view.scale >= painted.scale);
    if (painted && !quick) return present();
    clearTimeout(rest);
    repaint();
  });
}

function fit() {
  const room = [canvas.clientWidth, canvas.clientHeight];
  const scales = room.map((side, i) => Math.max(side - 70, 50) / (extent[i] + data.box[i] * data.boxScale));
  fitScale = Math.min(...scales, (1.3 * MOST_ZOOM) / data.boxScale);
  const [left, top] = room.map((side, i) => (side - extent[i] * fitScale) / 2);
  Object.assign(view, { scale: fitScale, left, top, zoom: 1 });
  moved = false;
  refresh(true);
}

function pan(dx, dy) {
  view.left += dx;
  view.top += dy;
  moved = true;
  refresh(true);
}

function zoomBy(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(Math.max(view.scale * factor, fitScale / 3), (8 * MOST_ZOOM) / data.boxScale);
  const grown = scale / view.scale;
  Object.assign(view, { scale, zoom: scale / fitScale });
  pan((x - view.left) * (1 - grown), (y - view.top) * (1 - grown));
}

function reveal(node) {
  const [x, y] = [xOf(view, node), yOf(view, node)];
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  if (x < 30 || y < 30 || x > width - 30 || y > height - 30) pan(width / 2 - x, height / 2 - y);
}

/** The node at a pixel, or -1. */
function nodeAt(x, y) {
  const [w, h] = halves(view, painted?.boxes).map((half) => Math.max(half, 14));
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
    if (other) zoomBy(gapTo(x, y) / gapTo(oldX, oldY), ...other);
    else pan(x - oldX, y - oldY);
  };
  canvas.onpointerup = (event) => {
    const node = down.delete(event.pointerId) && travelled < 5 ? nodeAt(event.offsetX, event.offsetY) : -1;
    if (node >= 0) choose(node);
  };
  canvas.onpointercancel = (event) => down.delete(event.pointerId);
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / (event.ctrlKey ? 150 : 450)), event.offsetX, event.offsetY);
  };
  new ResizeObserver(() => (moved ? refresh(true) : fit())).observe(canvas);
}
