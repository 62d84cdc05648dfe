// Learns where cards and selects lead, and what closed menus and tabs hold. It runs last, when the crawler refuses every
// request for data, and when navigating only records the address. Forms and other buttons are never touched.

const BARREN_CARDS = 3; // of one kind
const MAX_CARDS = 5000;
const CONTROLS = "a[href], button, input, select, textarea, label, summary, form, [role=button], [role=tab], [role=switch]";

const CLOSED = "[aria-expanded=false], [aria-haspopup]:not([aria-expanded]), [role=tab][aria-selected=false]";
const MAX_OPENED = 40;

let isSealed = false;
let cards = null;
let lastCard = null;
const barrenKinds = new Map();

const clickable = new WeakSet();
wrap(EventTarget.prototype, "addEventListener", function (original, type, ...args) {
  if (type === "click" && this) clickable.add(this);
  return original(type, ...args);
});

const record = (url) => void (url && URL.canParse(url, location.href) && foundRoutes.add(new URL(url, location.href).href));
window.open = (url) => record(url) ?? null;

function isCard(element) {
  const reactProps = Object.keys(element).find((key) => key.startsWith("__reactProps"));
  const hasHandler = element.onclick || clickable.has(element) || element[reactProps]?.onClick;
  if (!hasHandler && !element.matches("[role=link], [data-href], [class*=card], [style*=pointer]")) return false;
  // A handler on a whole list is tried on its rows, below.
  return !element.closest(CONTROLS) && !/\b(btn|button)\b/.test(element.className) && isVisible(element);
}

function findCards() {
  const found = everywhere("div, li, tr, article, section, span, ul, tbody, a:not([href]), [role=link]").filter(isCard);
  const rows = found.flatMap((each) => (each.matches("ul, tbody, :has(> :nth-child(2))") ? [...each.children] : []));
  const isPlain = (each) => each.click && !each.closest(CONTROLS) && !each.querySelector("a[href]");
  const isSaid = (each) => /["'][/]/.test(each.getAttribute("onclick") ?? "") || each.hasAttribute("data-href");
  return [...new Set([...found, ...rows])].filter((each) => isPlain(each) && !isSaid(each)).slice(0, MAX_CARDS);
}

function seal() {
  if (isSealed) return;
  isSealed = true;
  for (const name of ["pushState", "replaceState"]) history[name] = (_state, _title, url) => record(url);
  window.navigation?.addEventListener("navigate", (event) => {
    record(event.destination.url);
    event.preventDefault();
  });
  window.fetch = () => new Promise(() => {});
  XMLHttpRequest.prototype.send = navigator.sendBeacon = () => {};
}

// Returns true if anything was tried.
api.openAll = async () => {
  const isFree = (each) => each.click && !each.closest("form") && !isRealLink(each);
  const closed = everywhere(CLOSED).filter(isFree).slice(0, MAX_OPENED);
  const options = everywhere("select option:not(:checked)").filter(isFree).slice(0, MAX_OPENED);
  if (closed.length || options.length) seal();
  for (const control of closed) {
    control.click();
    await pause(0);
  }
  for (const option of options) {
    option.selected = true;
    option.closest("select")?.dispatchEvent(new Event("change", { bubbles: true }));
    await pause(0);
  }
  return closed.length + options.length > 0;
};

// Returns true if the last click may lead somewhere yet, once a script for its route has loaded.
api.clickCards = async () => {
  if (!cards) {
    cards = findCards().reverse();
    if (cards.length) seal();
  }
  for (;;) {
    if (lastCard) {
      const { kind, known } = lastCard;
      barrenKinds.set(kind, foundRoutes.size > known ? 0 : (barrenKinds.get(kind) ?? 0) + 1);
      lastCard = null;
    }
    const card = cards.pop();
    if (!card) return false;
    const kind = `${card.tagName} ${card.className}`;
    if (barrenKinds.get(kind) >= BARREN_CARDS) continue;
    lastCard = { kind, known: foundRoutes.size };
    card.click();
    await pause(0);
    if (foundRoutes.size === lastCard.known && !barrenKinds.has(kind) && barrenKinds.size < 5) return true;
  }
};

api.routes = () => [...foundRoutes];
