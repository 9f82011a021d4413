// A state: as an element, on the canvas, and as text to search.

const isBoard = (node) => Array.isArray(data.states[node]);
const cellsOf = (node) => data.states[node].map((row) => Array.from(row, (code) => data.cells[code]));

function inkOn(fill) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(fill.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 127 ? "#1a1a1a" : "#ffffff";
}

function stateElement(node) {
  const shown = data.states[node];
  if (!isBoard(node)) return element("div", shown.includes("\n") ? "text art" : "text", shown);
  const table = element("table", "board");
  const rows = cellsOf(node);
  for (const row of rows) {
    const line = table.insertRow();
    for (const [text, fill] of row) {
      const cell = line.insertCell();
      cell.textContent = text;
      Object.assign(cell.style, { background: fill, color: inkOn(fill) });
    }
  }
  const span = Math.max(rows.length * 1.3, ...rows.map((row) => row.length));
  table.style.fontSize = `${Math.min(1, 8 / span)}em`;
  return table;
}

/** Paint a state in the middle of its box. Its lengths are in points, each `zoom` pixels. */
function paintState(pen, node, x, y, width, height, zoom, ink) {
  if (!isBoard(node)) return paintLines(pen, data.states[node], x, y, width, height, 10 * zoom, ink);
  const rows = cellsOf(node);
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
      if (text && tall > 6) {
        paintLines(pen, text, left + wide / 2, top + tall / 2, wide, tall, 10 * unit, inkOn(fill));
      }
      left += wide;
    });
  });
}

const WRAP = /.{1,36}(?:(?<!:) |$)|.{1,36}/gu;

function paintLines(pen, text, x, y, width, height, fontSize, ink) {
  // One long line is wrapped as in a still picture, which is what the boxes were measured by.
  const whole = text.includes("\n") ? text.split("\n") : (text.slice(0, 2000).match(WRAP) ?? []);
  const lines = whole.slice(0, 24).map((line) => (line.length > 80 ? `${line.slice(0, 79)}…` : line.trimEnd()));
  const pitch = Math.min(1.2 * fontSize, height / lines.length);
  pen.font = `${pitch / 1.2}px ${/ {2}|#.*\n/.test(text) ? "monospace" : "system-ui, sans-serif"}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillStyle = ink;
  lines.forEach((line, i) => pen.fillText(line, x, y + (i - (lines.length - 1) / 2) * pitch, width));
}

const bare = (text) => text.toLowerCase().replace(/[\s,/()[\]{}'"]/g, "");
let spellings;

/** The nodes whose text has `query`, whatever the case and punctuation; exact matches first. */
function matching(query) {
  spellings ??= data.states.map((shown, node) => {
    const cells = isBoard(node) ? cellsOf(node).flat().map(([text]) => text) : null;
    // People write a blank cell as a dot or as a zero.
    const written = cells ? [".", "0"].map((blank) => cells.map((t) => t || blank).join("")) : [shown];
    return [...written, data.texts[node] ?? "", nameOf(node).split(" ")[0]].map(bare).join("\n");
  });
  const wanted = bare(query);
  const tiers = [[], [], []];
  spellings.forEach((spelling, node) => {
    if (rolesOf(node) & Role.HIDDEN) return;
    if (query === data.states[node] || query === data.texts[node]) tiers[0].push(node);
    else if (wanted && spelling.includes(wanted)) {
      tiers[spelling.split("\n").includes(wanted) ? 1 : 2].push(node);
    }
  });
  return tiers.flat();
}
