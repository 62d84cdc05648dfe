// Brings out what a page holds back, one step a call: "view more", scrolling, the next page, and then what is closed.

const BARREN_CLICKS = { more: 2, next: 1 }; // on one control
const BARREN_LABELS = { more: 8, next: 3, open: 4 }; // on all with one label, such as a "show more" under each review
const BARREN_MONTHS = 12;
const CALENDAR = new RegExp(config.period);
const MAX_OPENED = 60;
const NOT_HELD = /^(module|importmap|(text|application)\/javascript)$|json|rules|html|template/i; // as a script's type

const barren = new Map(); // a control or a label, to the clicks in a row that gave nothing
const opened = new Set();
let lastClick = null;
let firstPath = null;
let beforeSteps = null; // the page, should a step take it to another path
let pageNumber = 1;
let sentAForm = null; // a control that did nothing else

function firstUsable(controls) {
  for (const control of controls) {
    const { element, label, kind, isChosen } = control;
    const [clicks, labels] = kind === "next" && CALENDAR.test(label) ? [BARREN_MONTHS, BARREN_MONTHS] : [BARREN_CLICKS[kind], BARREN_LABELS[kind]];
    const isSpent = barren.get(element) >= clicks || barren.get(label) >= labels;
    if (!isSpent && (isChosen || !mayWrite(control)) && isEnabled(element)) return control;
  }
  return null;
}

// What the page may ask for meanwhile. Opening a dialog may be the first step of a deed.
const allowedBy = ({ element, isChosen }) => (isChosen ? "all" : element.matches("[aria-haspopup=dialog]") ? "nothing" : "reads");

function stepFor(control) {
  const displaces = control.kind !== "more";
  if (displaces) freeze();
  return { kind: control.kind, label: control.label, allows: allowedBy(control), cards: displaces ? noteCards() : [] };
}

// Menus open as the pointer comes, as it goes down or as it is released, each library in its own way.
async function open(element) {
  const send = (...types) => {
    const options = { bubbles: true, cancelable: true, composed: true, pointerType: "mouse" };
    for (const type of types) element.dispatchEvent(new PointerEvent(type, options));
    return tick();
  };
  await send("pointerover", "mouseover", "pointerenter", "mouseenter");
  await send("pointerdown", "mousedown");
  await send("pointerup", "mouseup");
  if (!element.matches("[aria-expanded=true], [aria-selected=true]")) element.click();
}

// Speed plug-ins give scripts a type that does not run, until the visitor first moves.
function wakeScripts() {
  const isHeld = ({ type, src, dataset }) => (type ? !NOT_HELD.test(type) : !src && dataset.src);
  if (![...document.scripts].some(isHeld)) return false;
  for (const name of ["mousemove", "mouseover", "wheel"]) document.body?.dispatchEvent(new Event(name, { bubbles: true }));
  return true;
}

function learnFrom(click, gained) {
  if (click?.isNamed) barren.set(click.label, gained ? -Infinity : (barren.get(click.label) ?? 0) + 1);
  if (click && click.kind !== "open") {
    gained ||= click.kind === "next" && hasNewCards();
    for (const key of [click.element, click.label]) barren.set(key, gained ? 0 : (barren.get(key) ?? 0) + 1);
    if (click.isNumber && gained) pageNumber++;
    if (!gained && refusedForms > click.refusedForms && !click.isChosen) sentAForm ??= click.element;
  } else if (gained) {
    barren.clear();
  }
  if (click?.kind === "open" && gained) pageNumber = 1;
  if (click && gained) scrolled.clear();
}

function choose(control) {
  lastClick = { ...control, refusedForms };
  return stepFor(control);
}

// The same "view more" once more, if it is ready, without a look at the rest of the page.
api.again = () => {
  const { element, label } = lastClick;
  retireRows();
  const isSame = (each) => each.label === label;
  const control = firstUsable(element.isConnected && labelOf(element) === label ? [lastClick] : [...moreControls()].filter(isSame));
  if (!control) return null;
  learnFrom(lastClick, true);
  return choose(control);
};

// Chooses the next step, if any is left. `gained` tells whether the last gave links.
api.advance = (gained) => {
  const isFirst = firstPath === null;
  firstPath ??= location.pathname;
  if (isFirst && wakeScripts()) return { kind: "wake", label: "held scripts" };
  if (location.pathname !== firstPath) record(location.href);
  learnFrom(lastClick, gained);
  lastClick = null;
  if (!isFirst) retireRows();

  const more = firstUsable(moreControls());
  if (more || sentinels.size || listensToScroll) beforeSteps ??= serialise();
  if (more) return choose(more);
  if (scrollOnce(gained)) return { kind: "scroll", label: "the page" };
  const next = firstUsable(nextControls(pageNumber));
  if (next) return choose(next);
  for (const control of opened.size < MAX_OPENED ? closedControls() : []) {
    if (opened.has(control.element) || barren.get(control.label) >= BARREN_LABELS.open) continue;
    opened.add(control.element);
    return choose(control);
  }
  return null;
};

// Apart from choosing it, so that the crawler can first limit what the page may ask for.
api.press = () => {
  const { element, kind, isChosen } = lastClick;
  if (kind === "open") return open(element);
  scriptsMaySend = isChosen || isLinkForm(element);
  element.click();
  scriptsMaySend = false;
};

api.survey = (limit) => {
  const isElsewhere = firstPath !== null && location.pathname !== firstPath;
  const left = sentAForm ?? leftAlone()?.element;
  return {
    html: ((isElsewhere && beforeSteps) || frozen || serialise()).slice(0, limit),
    leftAlone: left ? selectorFor(left) : "",
    cards: noteCards(),
    selects: [...new Set(freeOptions().map((option) => sortOf(option.closest("select"))))],
    routes: api.routes(),
    sockets,
    isBusy: isBlank() || hasSpinner(),
    isLate: isLate(),
  };
};

// What decides whether its links are followed.
api.robotsTags = () => [...document.querySelectorAll("meta[name][content*=no i]")].map((tag) => tag.outerHTML).join("");
