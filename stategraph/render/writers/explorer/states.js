// What a state shows, as an element and on the canvas.

const isBoard = Array.isArray;
const cellsOf = (board) => board.map((row) => Array.from(row, (code) => data.cells[code]));
const isArt = (text) => / {2}|#.*\n/.test(text);
const longest = (lines) => lines.reduce((most, line) => Math.max(most, line.length), 0);

function inkOn(fill) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(fill.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 127 ? "#1a1a1a" : "#ffffff";
}

/** An element for a frame, which sizes it. The cells that differ from `before` are marked. */
function stateElement(shown, before) {
  const [made, across, down] = isBoard(shown) ? boardElement(shown, before) : textElement(shown);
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

function boardElement(board, before) {
  const table = element("table", "board");
  const [widths, old] = [[], isBoard(before) ? cellsOf(before) : []];
  let down = 0;
  cellsOf(board).forEach((row, r) => {
    const line = table.insertRow();
    let tall = 1.65;
    row.forEach((cell, column) => {
      const [text, fill] = cell;
      const made = Object.assign(line.insertCell(), { textContent: text });
      Object.assign(made.style, { background: fill, color: inkOn(fill) });
      if (old[r] && old[r][column] !== cell) made.className = "changed";
      widths[column] = Math.max(widths[column] ?? 1.65, 0.6 * longest(text.split("\n")) + 0.45);
      tall = Math.max(tall, 1.2 * text.split("\n").length);
    });
    down += tall;
  });
  return [table, widths.reduce((a, b) => a + b, 0), down];
}

/** Paint a state in the middle of its box. Its lengths are in points, each `zoom` pixels. */
function paintState(pen, shown, x, y, width, height, zoom, ink) {
  if (!isBoard(shown)) return paintLines(pen, shown, x, y, width, height, 10 * zoom, ink);
  const rows = cellsOf(shown);
  const widths = [];
  for (const row of rows) row.forEach((_, column) => (widths[column] = data.columns[column] ?? 9));
  const whole = widths.reduce((a, b) => a + b, 0);
  const unit = Math.min(zoom, width / whole);
  const tall = Math.min(data.rowHeight * unit, height / rows.length);
  pen.lineWidth = 0.6;
  pen.strokeStyle = "#c4c4c4";
  rows.forEach((row, r) => {
    let left = x - (whole * unit) / 2;
    const top = y + (r - rows.length / 2) * tall;
    row.forEach(([text, fill], column) => {
      const wide = widths[column] * unit;
      pen.fillStyle = fill;
      pen.fillRect(left, top, wide, tall);
      pen.strokeRect(left, top, wide, tall);
      if (text) paintLines(pen, text, left + wide / 2, top + tall / 2, wide, tall, 10 * unit, inkOn(fill));
      left += wide;
    });
  });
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
