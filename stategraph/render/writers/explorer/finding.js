// Finding states by what a reader types.

const wordsOf = (text) => text.toLowerCase().match(/[^\s,:;|/()[\]{}'"]+/g) ?? [];
const isLetter = (word) => [...word].length === 1;
let candidates;

/** The ways to type a state, one on each line. Words run together only where each is one letter. */
function spelling(shown, ...others) {
  const cells = isBoard(shown) && cellsOf(shown).flat().map((cell) => cell[2]);
  // People write a blank cell as a dot or as a zero.
  const written = cells ? [".", "0"].map((blank) => cells.map((cell) => cell || blank).join(" ")) : [shown.text ?? shown];
  const lines = [...written, ...others].map(wordsOf).flatMap((words) => {
    return words.every(isLetter) ? [words.join(" "), words.join("")] : [words.join(" ")];
  });
  return `\n ${lines.join(" \n ")} \n`;
}

/** The positions whose text has `query`, whatever the case and punctuation; exact matches first. */
function matching(query) {
  candidates ??= [
    ...data.states.map((shown, node) => spelling(shown, data.texts[node] ?? "", nameOf(node).split(" ")[0])),
    ...(listed?.states ?? []).map((shown, real) => (listed.ofNode[listed.nodes[real]] === real ? "" : spelling(shown))),
  ];
  const words = wordsOf(query);
  // Rows of a board may be typed with gaps, but "1, 10" is two numbers.
  const wanted = [words.join(" "), ...(/,/.test(query) && !words.every(isLetter) ? [] : [words.join("")])];
  // Among several words, a number is a whole one.
  const parts = wanted.map((text) => (text.includes(" ") ? text.replace(/^(?=\d)|(?<=\d)$/g, " ") : text));
  const tiers = [[], [], []];
  candidates.forEach((spelled, at) => {
    const isExact = query === data.states[at] || query === data.texts[at];
    if (!isExact && !(words.length && parts.some((part) => spelled.includes(part)))) return;
    const position = at < size ? positionOf(at) : { node: listed.nodes[at - size], real: [at - size] };
    const isWhole = wanted.some((text) => spelled.includes(`\n ${text} \n`));
    if (!(rolesOf(position.node) & Role.HIDDEN)) tiers[isExact ? 0 : isWhole ? 1 : 2].push(position);
  });
  const none = renamings && !tiers[0].length && !tiers[1].length;
  return [...(none ? renamedAs(words) : []), ...tiers.flat()];
}

/** The positions that show just these words, once their pieces are renamed. */
function renamedAs(words) {
  const { symbols, orders } = renamings;
  const word = (letter) => (data.cells[letter] && isBoard(data.states[0]) ? data.cells[letter][2] : letter).toLowerCase();
  const names = symbols.map(word);
  const kin = symbols.map((_, place) => new Set([place])); // the symbols that can take each one's place
  for (const found of kin) for (const place of found) for (const order of orders) found.add(order[place]);
  return data.states.flatMap((shown, node) => {
    const letters = isBoard(shown) ? [...shown.join("")] : [...shown].filter((letter) => wordsOf(letter).length);
    const typed = words.length === letters.length ? words : [...words.join("")];
    const real = symbols.map(() => -1);
    const fits = (letter, at) => {
      const [from, to] = [symbols.indexOf(letter), names.indexOf(typed[at])];
      if (from < 0) return word(letter) ? word(letter) === typed[at] : ".0".includes(typed[at]);
      if (real[from] < 0 && kin[from].has(to) && !real.includes(to)) real[from] = to;
      return to >= 0 && real[from] === to;
    };
    if (typed.length !== letters.length || !letters.every(fits)) return [];
    for (const place of real.keys()) if (real[place] < 0) real[place] = [...kin[place]].find((to) => !real.includes(to));
    return [{ node, real }];
  });
}
