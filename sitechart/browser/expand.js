// Brings out what a page holds back: clicks "view more" and "next", and scrolls. One action a call.

const RULES = config.rules.map(([kind, pattern]) => [kind, new RegExp(pattern)]);
const BARREN_CLICKS = { more: 2, next: 1 }; // on one control
const BARREN_LABELS = { more: 8, next: 3 }; // on all with one label, such as a "show more" under each review

const NOT_HELD = /^(module|importmap|(text|application)\/javascript)$|json|rules|html|template/i; // as a script's type

const barren = new Map(); // a control or a label, to the clicks in a row that gave no link
const foundRoutes = new Set();
let lastClick = null;
let saved = null; // the page before it turned into another one
let hasTurned = false;
let firstPath = null;

const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
const leadsAway = (link) => !/^javascript:/.test(hrefOf(link)) && hrefOf(link).split("#")[0] !== location.href.split("#")[0];
const isRealLink = (element) => !!element.closest("a[href]") && leadsAway(element.closest("a[href]"));
const submitsForm = (element) => element.closest("button, input")?.matches("form :not([type=button]), [form]");
const holdsThePage = (form) => !!form && form.querySelectorAll("a[href]").length > document.links.length / 2;
const FIELDS = "textarea, select, input:not([type=hidden], [type=button], [type=submit], [type=search])";

// "Next" among fields to fill may save a draft. Some sites wrap the whole page in a form, and submitting is refused anyway.
function mayWrite(element, kind) {
  const form = element.closest("form");
  if (kind === "next") return submitsForm(element) || !!form?.querySelector(FIELDS);
  return submitsForm(element) && !holdsThePage(form);
}

function labelOf(element) {
  const text = element.textContent.length < 300 ? element.textContent.replace(/\s+/g, " ") : "-";
  const wrapper = element.parentElement?.childElementCount === 1 ? element.parentElement : element;
  const labels = [text, element.value, ...[element, wrapper].map((each) => each.getAttribute("aria-label") ?? each.title)];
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
    isVisible(element);
  const own = wanted === "more" ? chosenByOwner() : [];
  for (const element of among) {
    const label = labelOf(element);
    const isSafeMatch = kindOf(element, label) === wanted && !isRealLink(element) && !mayWrite(element, wanted);
    if ((own.includes(element) || isSafeMatch) && isUsable(element, label)) return { element, label, kind: wanted };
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

// Speed plug-ins give scripts a type that does not run, until the visitor first moves.
function wakeScripts() {
  const isHeld = ({ type, src, dataset }) => (type ? !NOT_HELD.test(type) : !src && dataset.src);
  if (![...document.scripts].some(isHeld)) return false;
  for (const name of ["mousemove", "mouseover", "wheel"]) document.body?.dispatchEvent(new Event(name, { bubbles: true }));
  return true;
}

api.advance = (gained) => {
  const isFirst = firstPath === null;
  firstPath ??= location.pathname;
  if (isFirst && wakeScripts()) return "wake";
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
  mayBePolled = scrollOnce(gained);
  if (mayBePolled) return "scroll";
  const next = findControl("next");
  return next && click(next);
};

// A selector for a "view more" that was not pressed because it would send a form.
api.leftAlone = () => {
  const isLeft = (each) => kindOf(each, labelOf(each)) === "more" && mayWrite(each, "more") && isVisible(each);
  const own = chosenByOwner();
  const control = everywhere("button, input[type=submit]").find((each) => isLeft(each) && !own.includes(each));
  if (!control) return "";
  const action = control.form?.getAttribute("action");
  const form = action ? `form[action="${CSS.escape(action)}"]` : "form";
  return control.id ? `#${CSS.escape(control.id)}` : `${form} ${control.localName}`;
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
