// What a state shows, as an element and on the canvas.

const isBoard = Array.isArray;
const isPicture = (shown) => shown.picture !== undefined;
const cellsOf = (board) => board.map((row) => Array.from(row, (code) => data.cells[code]));
const isArt = (text) => / {2}|#.*\n/.test(text);
const longest = (lines) => lines.reduce((most, line) => Math.max(most, line.length), 0);

function inkOn(fill) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(fill.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 127 ? "#1a1a1a" : "#ffffff";
}

/** An element for a frame, which sizes it. The cells that differ from `before` are marked. */
function stateElement(shown, before) {
  const [made, across, down] = (isBoard(shown) ? boardElement : isPicture(shown) ? pictureElement : textElement)(shown, before);
  made.style.setProperty("--across", across || 1);
  made.style.setProperty("--down", down || 1);
  return made;
}

function textElement(text) {
  const lines = text.split("\n");
  const across = Math.min(longest(lines), isArt(text) ? Infinity : 30) || 1; // longer lines wrap
  const down = lines.reduce((sum, line) => sum + Math.max(Math.ceil(line.length / across), 1), 0);
  return [element("div", isArt(text) ? "text art" : "text", text), 0.65 * across, 1.4 * down];
}

/** As an image, an SVG runs no script and fetches nothing. */
function pictureElement({ picture, text }) {
  const made = Object.assign(element("img", "picture"), { src: data.pictures[picture], alt: text });
  return [made, ...data.stateSize.map((points) => points / 6)];
}

const loadedPictures = new Map();

function paintPicture(pen, { picture }, x, y, width, height) {
  if (!loadedPictures.has(picture)) {
    loadedPictures.set(picture, Object.assign(new Image(), { src: data.pictures[picture], onload: () => refresh(true) }));
  }
  const image = loadedPictures.get(picture);
  if (!image.naturalWidth) return;
  const scale = Math.min(width / image.naturalWidth, height / image.naturalHeight);
  const [wide, tall] = [scale * image.naturalWidth, scale * image.naturalHeight];
  const place = [x - wide / 2, y - tall / 2, wide, tall];
  Object.assign(pen, { fillStyle: "#fff" }).fillRect(...place);
  pen.drawImage(image, ...place);
}

const SIDES = { Left: [0, -1], Top: [-1, 0], Right: [0, 1], Bottom: [1, 0] };

/**
 * For each cell its `text` and `fill`. In a piece also the `sides` that are on its outline. All but
 * one cell of a piece are mute, and that one's text is moved `right` and `down`.
 */
function tilesOf(board) {
  const cells = cellsOf(board);
  const tiles = cells.map((row) => row.map(([text, fill]) => ({ text, fill, right: 0, down: 0 })));
  if (!data.pieces) return tiles;
  const isBlank = ([text, fill, value]) => !value || (!text && fill === "#ffffff");
  cells.forEach((row, r) => row.forEach((cell, c) => isBlank(cell) || tiles[r][c].sides || outlinePiece(cells, tiles, r, c)));
  return tiles;
}

function outlinePiece(cells, tiles, row, column) {
  const value = cells[row][column][2];
  const piece = [[row, column]];
  tiles[row][column].sides = [];
  for (const [r, c] of piece) {
    tiles[r][c].isMute = true;
    for (const [side, [down, right]] of Object.entries(SIDES)) {
      if (cells[r + down]?.[c + right]?.[2] !== value) tiles[r][c].sides.push(side);
      else if (!tiles[r + down][c + right].sides) {
        tiles[r + down][c + right].sides = [];
        piece.push([r + down, c + right]);
      }
    }
  }
  // The label is in the middle of the piece, unless that is outside it.
  const middle = [0, 1].map((axis) => piece.reduce((sum, cell) => sum + cell[axis], 0) / piece.length);
  const away = ([r, c]) => Math.hypot(r - middle[0], c - middle[1]);
  const [r, c] = piece.reduce((best, cell) => (away(cell) <= away(best) ? cell : best));
  const isExact = middle.every((at) => at % 0.5 === 0) && away([r, c]) < 0.75;
  Object.assign(tiles[r][c], { isMute: false }, isExact && { down: middle[0] - r, right: middle[1] - c });
}

function boardElement(board, before) {
  const table = element("table", "board");
  const [widths, old] = [[], isBoard(before) ? cellsOf(before) : []];
  let down = 0;
  const cells = cellsOf(board);
  tilesOf(board).forEach((row, r) => {
    const line = table.insertRow();
    let tall = 1.65;
    row.forEach((tile, column) => {
      const { text, fill, sides } = tile;
      const made = line.insertCell();
      const label = made.appendChild(element("span", "", text));
      Object.assign(label.style, { left: `${1.5 * tile.right}em`, top: `${1.5 * tile.down}em`, opacity: tile.isMute ? 0 : 1 });
      Object.assign(made.style, { background: fill, color: inkOn(fill) });
      // Where borders collapse, a double one wins over a solid one, and at this width looks the same.
      if (sides) for (const side in SIDES) made.style[`border${side}`] = sides.includes(side) ? "1px double #1a1a1a" : `1px solid ${fill}`;
      if (old[r] && old[r][column] !== cells[r][column]) made.className = "changed";
      widths[column] = Math.max(widths[column] ?? 1.65, 0.6 * longest(text.split("\n")) + 0.45);
      tall = Math.max(tall, 1.2 * text.split("\n").length);
    });
    down += tall;
  });
  return [table, widths.reduce((a, b) => a + b, 0), down];
}

/** Paint a state in the middle of its box. Its lengths are in points, each `zoom` pixels. */
function paintState(pen, shown, x, y, width, height, zoom, ink) {
  if (isPicture(shown)) return paintPicture(pen, shown, x, y, width, height);
  if (!isBoard(shown)) return paintLines(pen, shown, x, y, width, height, 10 * zoom, ink);
  const rows = tilesOf(shown);
  const widths = [];
  for (const row of rows) row.forEach((_, column) => (widths[column] = data.columns[column] ?? 9));
  const whole = widths.reduce((a, b) => a + b, 0);
  const unit = Math.min(zoom, width / whole);
  const tall = Math.min(data.rowHeight * unit, height / rows.length);
  const placed = rows.flatMap((row, r) => {
    let left = x - (whole * unit) / 2;
    const top = y + (r - rows.length / 2) * tall;
    return row.map((tile, column) => {
      const wide = widths[column] * unit;
      left += wide;
      return [tile, left - wide, top, wide];
    });
  });
  pen.lineWidth = 0.6;
  for (const [{ fill, sides }, left, top, wide] of placed) {
    Object.assign(pen, { fillStyle: fill, strokeStyle: sides ? fill : "#c4c4c4" });
    pen.fillRect(left, top, wide, tall);
    pen.strokeRect(left, top, wide, tall);
  }
  for (const [{ text, fill, sides = [], right, down, isMute }, left, top, wide] of placed) {
    pen.fillStyle = "#1a1a1a";
    for (const [rows, columns] of sides.map((side) => SIDES[side])) {
      pen.fillRect(left + (columns > 0) * wide - 0.5, top + (rows > 0) * tall - 0.5, columns ? 1 : wide + 1, rows ? 1 : tall + 1);
    }
    if (text && !isMute) paintLines(pen, text, left + (0.5 + right) * wide, top + (0.5 + down) * tall, wide, tall, 10 * unit, inkOn(fill));
  }
}

const WRAP = /.{1,36}(?:(?<!:) |$)|.{1,36}/gu;

function paintLines(pen, text, x, y, width, height, fontSize, ink) {
  // One long line is wrapped as in a static picture, which is what the boxes were measured by.
  const whole = text.includes("\n") ? text.split("\n") : (text.slice(0, 2000).match(WRAP) ?? []);
  const lines = whole.slice(0, 24).map((line) => (line.length > 80 ? `${line.slice(0, 79)}…` : line.trimEnd()));
  const pitch = Math.min(1.2 * fontSize, height / lines.length);
  pen.font = `${pitch / 1.2}px ${isArt(text) ? "monospace" : "system-ui, sans-serif"}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillStyle = ink;
  lines.forEach((line, i) => pen.fillText(line, x, y + (i - (lines.length - 1) / 2) * pitch, width));
}
