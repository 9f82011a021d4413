// Chance: the choices that the reader has, rolling for their outcomes, and saying what came up.
// chance.py has the probabilities. A position that was rolled for has the `time` that its move took.

const MOST_OUTCOMES = 24; // that are listed for one choice

const menuOf = (node) => chance.menus[chance.ofState[node]];
const wasRolled = (position) => position.time !== undefined;
const isUncertain = (position) => position.probability < 1;
const duration = (time) => time.toLocaleString("en", { maximumSignificantDigits: 3 });

/** The moves from a position, each as an outcome with its `probability` and the `action` of its choice. */
function outcomesAt(position) {
  const moves = movesByRules(position);
  const outcomes = [];
  for (const { action, outcomes: own } of menuOf(position.node)) {
    for (const outcome of own) outcomes[outcome.place] = { ...moves[outcome.place], ...outcome, action };
  }
  return outcomes;
}

/** What the reader can choose among. Without chance, those are the moves themselves. */
function choicesAt(position) {
  const moves = movesAt(position);
  if (!chance) return moves;
  const outcomesOf = (choice) => choice.outcomes.map(({ place }) => moves[place]);
  return menuOf(position.node).map((choice) => ({ ...choice, outcomes: outcomesOf(choice) }));
}

/** One outcome of a choice, as likely as its probability says. */
function rolled({ outcomes, rate }) {
  let left = Math.random();
  const isDrawn = ({ probability }) => {
    left -= probability;
    return left < 0;
  };
  const outcome = outcomes.find(isDrawn) ?? outcomes.at(-1); // floats may add up to a little less than 1
  // The first of some exponential clocks rings at their total rate, whichever it is.
  const time = chance.isRace ? -Math.log(1 - Math.random()) / rate : 1;
  return { ...outcome, time };
}

const pick = (choice) => go(chance ? rolled(choice) : choice);

/** An outcome's own name, unless that only names its state, as in a written-out chain. */
const eventOf = (outcome) => (outcome.event === shownAt(outcome) ? undefined : outcome.event);

function outcomeElement(outcome) {
  const note = element("small", "", [eventOf(outcome), outcome.note].filter(Boolean).join(" · "));
  const words = element("span", "", element("b", "", outcome.odds === "1" ? "certain" : outcome.odds), " ", note);
  const state = element("span", "frame", stateElement(shownAt(outcome), shownAt(here())));
  const made = element("span", "outcome", words, state);
  made.style.setProperty("--color", colorOf(outcome.node));
  return made;
}

/** An entry of the list, with a choice's outcomes. */
function choiceEntry(choice, name) {
  const { outcomes } = choice;
  const shown = outcomes.slice(0, MOST_OUTCOMES).map(outcomeElement);
  const more = outcomes.length - shown.length;
  if (more) shown.push(element("small", "", `and ${number(more)} more`));
  return listItem(() => pick(choice), element("span", "name", ...name), element("span", "outcomes", ...shown));
}

/** What the last move came to and how likely that was, as a sentence. */
function lastOutcome() {
  const outcome = here();
  const shown = shownAt(outcome);
  const isShort = typeof shown === "string" && /^.{1,30}$/.test(shown);
  const state = isShort ? `“${shown}”` : "this state";
  const stays = outcome.node === now.trail.at(-2).node && !data.keyed;
  const name = outcome.event === undefined ? outcome.action : eventOf(outcome);
  const cause = name === undefined ? "Chance" : `“${name}”`;
  const when = chance.isRace && wasRolled(outcome) ? ` after a time of ${duration(outcome.time)}` : "";
  const odds = isUncertain(outcome) ? `, with probability ${outcome.odds}` : "";
  const caveat = odds && !wasRolled(outcome) ? " No dice were rolled for it." : "";
  return `${cause} led ${stays ? "back " : ""}to ${state}${when}${odds}.${caveat}`;
}

/** How the reader came here, if that was by chance or in spite of it. */
function arrival() {
  if (isMove(here())) return lastOutcome();
  return now.trail.length > 1 ? "You jumped here, and no dice were rolled." : "";
}

/** What there is to say of the play since the last jump, beside the number of its moves. */
function luckSoFar() {
  const played = now.trail.slice(lastJump() + 1);
  const given = played.filter((move) => isUncertain(move) && !wasRolled(move)).length;
  const time = played.reduce((sum, move) => sum + move.time, 0); // NaN if some were not rolled for
  return [
    chance.isRace && time > 0 && `time ${duration(time)}`,
    given && `${number(given)} not rolled`,
    now.undone && `${counted(now.undone, "roll")} undone`,
  ].filter(Boolean);
}
