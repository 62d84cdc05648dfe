// Learns where cards and selects lead. Meanwhile the site gets no request for data, and navigating only records the
// address. Forms and buttons are never touched.

const BARREN_CARDS = 3; // of one sort
const MAX_AWAITED_SORTS = 5; // that have not yet led anywhere
const CARDS_AT_ONCE = 200;
const MAX_OPTIONS = 40;
const CONTROLS = "a[href], button, input, select, textarea, label, summary, form, [role=button], [role=tab], [role=switch]";

let newRoutes = [];
let recorded = 0;
let isProbing = false;

function record(url) {
  if (!url || !URL.canParse(url, location.href)) return;
  const { href } = new URL(url, location.href);
  if (isProbing && isHere(href)) return;
  newRoutes.push(href);
  recorded++;
}

api.routes = () => newRoutes.splice(0);
window.open = (url) => record(url) ?? null;
window.navigation?.addEventListener("navigate", (event) => {
  if (!isProbing) return;
  record(event.destination.url);
  event.preventDefault();
});
for (const name of ["pushState", "replaceState"]) {
  wrap(History.prototype, name, (original, state, title, url) => {
    if (!isProbing) return original(state, title, url);
    const before = recorded;
    record(url);
    // Most routers then give up, and leave the list as it is. React Router does so only for this error.
    if (recorded > before) throw new DOMException("not followed", "DataCloneError");
  });
}

const clickable = new WeakSet();
wrap(EventTarget.prototype, "addEventListener", function (original, type, ...args) {
  if (type === "click" && this) clickable.add(this);
  return original(type, ...args);
});

function isCard(element) {
  const reactProps = Object.keys(element).find((key) => key.startsWith("__reactProps"));
  const hasHandler = element.onclick || clickable.has(element) || element[reactProps]?.onClick || element.__click;
  if (!hasHandler && !element.matches("[role=link], [data-href], [class*=card], [style*=pointer]")) return false;
  return !element.closest(CONTROLS) && !/\b(btn|button)\b/.test(element.className) && isVisible(element);
}

function findCards() {
  const found = everywhere("div, li, tr, article, section, span, ul, tbody, a:not([href]), [role=link]").filter(isCard);
  const isPlain = (each) => each.click && !each.closest(CONTROLS) && !each.querySelector("a[href]");
  const isSaid = (each) => /["'][/]/.test(each.getAttribute("onclick") ?? "") || each.hasAttribute("data-href");
  // A handler on a whole list is tried on its rows.
  const isList = (each) => each.matches("ul, tbody, :has(> :nth-child(2))") && !each.matches("tr");
  const rows = found.flatMap((each) => (isList(each) ? [...each.children] : []));
  const isPager = (each) => each.closest("[class*=pagin i], [class*=pager i]")?.textContent.length < 200;
  return [...new Set([...found, ...rows])].filter((each) => isPlain(each) && !isSaid(each) && !isPager(each));
}

const seenCards = new Set(); // by their text
const isNewCard = (card) => !seenCards.has(card.textContent);
const hasNewCards = () => findCards().some(isNewCard);

// Returns the sorts of those that are new.
function noteCards() {
  const cards = findCards().filter(isNewCard);
  for (const card of cards) seenCards.add(card.textContent);
  return [...new Set(cards.map(sortOf))];
}

// Goes on from where it is told. It returns when a click may lead somewhere yet, or has taken the list away.
let cards = [];
let awaited = null;
api.clickCards = async ({ sort, from, isFirst, barrenBySort }) => {
  isProbing = true;
  if (isFirst) cards = findCards().filter((card) => sortOf(card) === sort);
  const count = ({ known }) => (barrenBySort[sort] = recorded > known ? -BARREN_CARDS : (barrenBySort[sort] ?? 0) + 1);
  const report = (state, next) => ({ state, next, barrenBySort, routes: api.routes() });
  const last = awaited;
  awaited = null;
  // Some routers never recover from a navigation that was stopped, so a card may need a fresh page.
  if (last?.known === recorded && !last.isFresh && barrenBySort[sort] < 0) return report("lost", from - 1);
  if (last) count(last);
  for (let at = from; at < cards.length; at++) {
    const card = cards[at];
    if (barrenBySort[sort] >= BARREN_CARDS) break;
    if (at - from >= CARDS_AT_ONCE) return report("busy", at);
    const [click, wasShown] = [{ known: recorded, isFresh: isFirst && at === from }, card.isConnected];
    card.click();
    await tick();
    const isUntried = !(sort in barrenBySort) && Object.keys(barrenBySort).length < MAX_AWAITED_SORTS;
    if (recorded === click.known && !wasShown && !click.isFresh) return report("lost", at);
    if (recorded === click.known && (isUntried || barrenBySort[sort] < 0)) {
      awaited = click;
      return report("busy", at + 1);
    }
    count(click);
  }
  isProbing = false;
  return report(cards.every((card) => card.isConnected) ? "done" : "changed", cards.length);
};

const freeOptions = () => everywhere("select option:not(:checked)").filter((each) => !each.closest("form"));

api.chooseOptions = async (sort) => {
  isProbing = true;
  for (const option of freeOptions().filter((each) => sortOf(each.closest("select")) === sort).slice(0, MAX_OPTIONS)) {
    option.selected = true;
    for (const type of ["input", "change"]) option.closest("select")?.dispatchEvent(new Event(type, { bubbles: true }));
    await tick();
  }
};
