// Brings out what a page holds back: clicks "view more" and "next", and scrolls. One action a call.

const RULES = config.rules.map(([kind, pattern]) => [kind, new RegExp(pattern)]);
const BARREN_CLICKS = { more: 2, next: 1 }; // on one control
const BARREN_LABELS = { more: 8, next: 3 }; // on all with one label, such as a "show more" under each review

const barren = new Map(); // a control or a label, to the clicks in a row that gave no link
const foundRoutes = new Set();
let lastClick = null;
let saved = null; // the page before it turned into another one
let hasTurned = false;
let firstPath = null;

const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
const leadsAway = (link) => link.protocol !== "javascript:" && link.href.split("#")[0] !== location.href.split("#")[0];
const isRealLink = (element) => !!element.closest("a[href]") && leadsAway(element.closest("a[href]"));
const submitsForm = (element) => element.closest("button, input")?.matches("form :not([type=button]), [form]");

function labelOf(element) {
  const text = element.textContent.length < 300 ? element.textContent.replace(/\s+/g, " ") : "-";
  const labels = [text, element.value, element.getAttribute("aria-label") ?? element.title];
  const given = labels.map((label) => String(label ?? "").trim().toLowerCase()).filter(Boolean);
  return given.find((label) => /[\p{L}\p{N}]/u.test(label)) ?? given[0] ?? "";
}

function kindOf(element, label) {
  const subject = `${label}\t${element.id} ${element.getAttribute("class")} rel=${element.rel}`.toLowerCase();
  return RULES.find(([, pattern]) => pattern.test(subject))?.[0];
}

function chosenByOwner() {
  return config.selectors.flatMap((selector) => {
    try {
      return everywhere(selector);
    } catch {
      return []; // valid for Beautiful Soup only
    }
  });
}

function candidates(wanted) {
  const generic = everywhere("button, input[type=button], [role=button], a").filter((each) => !isRealLink(each));
  const plain = wanted === "more" ? everywhere("div, span, li, p").filter((each) => !each.firstElementChild) : [];
  return [...chosenByOwner(), ...generic, ...plain];
}

function findControl(wanted, among = candidates(wanted)) {
  const isUsable = (element, label) =>
    (barren.get(element) ?? 0) < BARREN_CLICKS[wanted] &&
    (barren.get(label) ?? 0) < BARREN_LABELS[wanted] &&
    !element.closest(":disabled, [aria-disabled=true], .disabled") &&
    !submitsForm(element) &&
    isVisible(element);
  const own = wanted === "more" ? chosenByOwner() : [];
  for (const element of among) {
    const label = labelOf(element);
    const matches = own.includes(element) || (kindOf(element, label) === wanted && !isRealLink(element));
    if (matches && isUsable(element, label)) return { element, label, kind: wanted };
  }
  return null;
}

function click(control) {
  if (control.kind === "next" && !hasTurned) {
    saved = serialise();
    hasTurned = true;
  }
  lastClick = control;
  control.element.click();
  return control.kind;
}

api.advance = (gained) => {
  firstPath ??= location.pathname;
  if (location.pathname !== firstPath) foundRoutes.add(location.href);
  for (const key of lastClick ? [lastClick.element, lastClick.label] : []) {
    barren.set(key, gained ? 0 : (barren.get(key) ?? 0) + 1);
  }
  if (gained && lastClick) scrolled.clear();
  if (gained && !lastClick) barren.clear();
  const again = gained && lastClick?.kind === "more" ? [lastClick.element] : [];
  lastClick = null;

  const more = findControl("more", again) ?? findControl("more");
  if (more || sentinels.size || listensToScroll) saved ??= serialise();
  if (more) return click(more);
  if (scrollOnce(gained)) return "scroll";
  const next = findControl("next");
  return next && click(next);
};

function serialise() {
  const root = document.documentElement;
  const shadowRoots = roots.slice(1);
  const inside = root.getHTML ? root.getHTML({ shadowRoots }) : root.innerHTML;
  return root.cloneNode(false).outerHTML.replace("</html>", "") + inside + "</html>";
}

api.snapshot = (limit) => {
  const isElsewhere = hasTurned || (firstPath !== null && location.pathname !== firstPath);
  return (isElsewhere && saved ? saved : serialise()).slice(0, limit);
};
