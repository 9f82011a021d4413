// Stepping through a search, with its frontier.

/** How many nodes wait after the step that is shown, and the first of them if their order is known. */
function frontier() {
  if (now.step < search.frontiers.length) {
    const [count, ...first] = search.frontiers[now.step];
    return { count, first, ordered: true };
  }
  const waiting = searchIsOver() ? search.left : [...data.roles.keys()].filter((n) => rolesOf(n) & Role.OPEN);
  return { count: waiting.length, first: waiting.slice(0, 40), ordered: false };
}

function showStep(step) {
  now.step = Math.min(Math.max(step, 0), search.steps);
  const node = now.step ? search.order.indexOf(now.step) : start;
  const { count, first, ordered } = frontier();
  byId("search-step").value = now.step;
  byId("search-at").textContent = `step ${number(now.step)} of ${number(search.steps)}`;
  byId("frontier-size").textContent = `Frontier: ${counted(count, "node")}${ordered && count > 1 ? ", next first" : ""}`;
  const items = first.map((each) => choice("", nameOf(each), search.sums[each], each, () => go(each)));
  if (count > first.length) items.push(element("li", "", `and ${number(count - first.length)} more`));
  byId("frontier").replaceChildren(...items);
  enable("search-back", now.step > 0);
  enable("search-next", !searchIsOver());
  now.trail.length = 1;
  now.matches = [];
  go(Math.max(node, 0));
  refresh(true);
}
