// The game and the view in the page's address, and the map as a picture.

let written = 0;
let writing = 0;

/** A move is its place in the list. A jump is an s, and then its position's numbers. */
function address() {
  const trail = now.trail.map(({ node, real, choice }) => choice ?? `s${[node, ...real].join(".")}`);
  const parts = { graph: data.fingerprint, game: trail.join("-"), color: data.colorings.indexOf(now.coloring) };
  if (search) parts.step = now.step;
  else parts.solution = Number(now.showsSolution);
  if (game) parts.side = now.side;
  if (chance) parts.times = now.trail.map(({ time }) => time).join("_");
  if (chance) parts.undone = now.undone;
  if (moved) parts.view = [...middle().map(Math.round), view.zoom.toPrecision(5)].join("_");
  return `#${new URLSearchParams(parts)}`;
}

/** Browsers limit how often a page may change its address. */
function keepAddress() {
  const write = () => {
    [written, writing] = [performance.now(), 0];
    if (size && location.protocol !== "about:") history.replaceState(null, "", address());
  };
  writing ||= setTimeout(write, Math.max(written + 320 - performance.now(), 0));
}

/** Take up what an address says, as far as it makes sense. */
function openAddress(link) {
  const parts = new URLSearchParams(new URL(link).hash.slice(1));
  const isOurs = parts.get("graph") === data.fingerprint;
  const part = (name) => (isOurs && parts.get(name)) || "";
  now.coloring = data.colorings[Number(part("color"))] ?? data.colorings[0];
  now.step = search ? Math.min(Math.max(parseInt(part("step")) || 0, 0), search.steps) : 0;
  now.showsSolution = part("solution") ? part("solution") === "1" && !byId("show-solution").hidden : data.pathIsOwn;
  const usualSide = game ? sideAt(opening()) : 0;
  now.side = [0, 1, BOTH].find((side) => String(side) === part("side")) ?? usualSide;
  now.undone = Math.max(parseInt(part("undone")) || 0, 0);
  const times = part("times").split("_").map(parseFloat);
  now.trail = [];
  for (const word of part("game").match(/[^-]+/g) ?? []) {
    const [node, ...real] = word.slice(1).split(".").map(Number);
    const position = word[0] === "s" ? { node, real } : here() && !search && movesAt(here())[Number(word)];
    if (!position || !isPosition(position) || rolesOf(position.node) & Role.HIDDEN) break;
    // An outcome without a time was not rolled for.
    const time = times[now.trail.length];
    now.trail.push(isMove(position) && time >= 0 ? { ...position, time } : position);
  }
  if (!now.trail.length) now.trail = [search ? positionOf(focusOfStep()) : opening()];
  byId("coloring").selectedIndex = data.colorings.indexOf(now.coloring);
  const isPlaying = !now.showsSolution && (isMove(here()) || now.trail.length === 1);
  if (isPlaying) replySoon(); // the address may be from the pause before a reply
  lookFirst();
  repaint();
  showState();
  const [x, y, zoom] = part("view").split("_").map(Number);
  if (Number.isFinite(x + y + zoom)) look(withinLimits(zoom * fitScale()), [x, y]);
  if (parts.has("graph") && !isOurs) advise("That link is for another version of this graph, so this is the start.", "hint");
}

async function copyLink() {
  const link = location.href.split("#")[0] + address();
  const isLocal = location.protocol === "file:";
  const reach = isLocal ? "It works only on this computer, while the file stays where it is." : "It opens this page at this state and view.";
  try {
    await navigator.clipboard.writeText(link);
    advise(`The link is copied. ${reach}`, "hint");
  } catch {
    prompt(`Copy this link. ${reach}`, link); // the browser does not let the page do it
  }
}

/** The map as it is seen, with its legend, and enough pixels for a slide. */
function savePicture() {
  const sheet = document.createElement("canvas");
  const ratio = Math.max(2, 1920 / room[0]);
  const height = paintLegend(sheet.getContext("2d"), room[1], room[0]);
  Object.assign(sheet, { width: room[0] * ratio, height: height * ratio });
  const pen = sheet.getContext("2d");
  const clear = (top) => Object.assign(pen, { fillStyle: COLORS.paper }).fillRect(0, top, room[0], height);
  pen.scale(ratio, ratio);
  clear(0);
  const { boxes } = paintGraph(pen, view, ...room);
  if (size) paintMarks(pen, view, boxes);
  clear(room[1]);
  paintLegend(pen, room[1], room[0]);
  Object.assign(document.createElement("a"), { href: sheet.toDataURL(), download: `${document.title}.png` }).click();
}
