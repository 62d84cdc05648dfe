// Brings out what a page holds back: clicks "view more" and "next", and scrolls. One action a call.

const MORE = new RegExp(`^(?:${config.more})`);
const NEXT = new RegExp(`^(?:${config.next})`);
const MORE_NAMES = new RegExp(config.moreNames, "i");
const DECORATION = new RegExp(config.decoration, "g");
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
  const tidy = (label) => String(label ?? "").trim().toLowerCase().replace(DECORATION, "");
  return tidy(text) || tidy(element.value) || tidy(element.getAttribute("aria-label") ?? element.title);
}

function kindOf(element, label) {
  if (label.length >= 60) return null;
  if (label ? MORE.test(label) : MORE_NAMES.test(`${element.id} ${element.className}`)) return "more";
  const isArrow = !label && (element.rel === "next" || /^\s*[›»>→]\s*$/.test(element.textContent));
  return isArrow || NEXT.test(label) ? "next" : null;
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

function findControl(wanted) {
  const isUsable = (element, label) =>
    (barren.get(element) ?? 0) < BARREN_CLICKS[wanted] &&
    (barren.get(label) ?? 0) < BARREN_LABELS[wanted] &&
    !element.closest(":disabled, [aria-disabled=true], .disabled") &&
    !submitsForm(element) &&
    isVisible(element);
  const own = wanted === "more" ? chosenByOwner() : [];
  const generic = everywhere("button, input[type=button], [role=button], a").filter((each) => !isRealLink(each));
  const plain = wanted === "more" ? everywhere("div, span, li, p").filter((each) => !each.firstElementChild) : [];
  for (const element of [...own, ...generic, ...plain]) {
    const label = labelOf(element);
    const matches = own.includes(element) || (kindOf(element, label) === wanted && !isRealLink(element));
    if (matches && isUsable(element, label)) return { element, label };
  }
  return null;
}

// Placeholders and end-of-list markers that the page is watching for.
const sentinels = new Map();
wrap(IntersectionObserver.prototype, "observe", function (original, target) {
  const isMarker = !target.matches("a, img, picture, video, iframe, h1, h2, h3, h4, h5, h6");
  if (isMarker && !sentinels.has(target)) sentinels.set(target, { watcher: this, observe: original, visited: false });
  original(target);
});
wrap(IntersectionObserver.prototype, "unobserve", (original, target) => {
  sentinels.delete(target);
  original(target);
});
wrap(IntersectionObserver.prototype, "disconnect", function (original) {
  for (const [target, { watcher }] of sentinels) if (watcher === this) sentinels.delete(target);
  original();
});

// Scrolling a page that has no way to notice is a waste of two frames.
let listensToScroll = false;
const clickable = new WeakSet();
wrap(EventTarget.prototype, "addEventListener", function (original, type, ...args) {
  if (["scroll", "scrollend", "wheel"].includes(type)) listensToScroll = true;
  if (type === "click" && this) clickable.add(this);
  return original(type, ...args);
});

const scrolled = new Map(); // an element, to its height and the count of removed links at the last scroll
const stepping = new Set(); // virtual lists, which show only the rows in view

function scrollers() {
  const inner = everywhere("div, main, section, ul, ol, tbody, article, body").filter(
    (each) => each.scrollHeight > each.clientHeight + 20 && /auto|scroll/.test(getComputedStyle(each).overflowY),
  );
  const notices = listensToScroll || intervals.size || onscroll || inner.some((each) => each.onscroll);
  return notices ? [document.scrollingElement ?? document.documentElement, ...inner] : [];
}

function scroll(element, gained) {
  const last = scrolled.get(element);
  const bottom = element.scrollHeight - element.clientHeight;
  const moveTo = (top) => {
    const from = element.scrollTop;
    element.scrollTo({ top, behavior: "instant" });
    const target = element === document.scrollingElement ? document : element;
    if (element.scrollTop === from) target.dispatchEvent(new Event("scroll", { bubbles: true }));
    const fruitless = gained ? 0 : (last?.fruitless ?? 0) + 1;
    scrolled.set(element, { height: element.scrollHeight, removedLinks, fruitless, moved: element.scrollTop !== from });
    return element;
  };
  if (!last) return moveTo(bottom);
  if (!stepping.has(element) && element === lastScrolled && last.moved && removedLinks > last.removedLinks) {
    stepping.add(element);
    return moveTo(0);
  }
  if (stepping.has(element) && last.moved && element.scrollTop < bottom - 1 && last.fruitless < 50) {
    return moveTo(element.scrollTop + 0.9 * element.clientHeight);
  }
  const hasGrown = element.scrollHeight > last.height && last.fruitless < 3;
  return hasGrown || (gained && element === lastScrolled) ? moveTo(bottom) : null;
}
let lastScrolled = null;

function showSentinel(gained) {
  for (const [target, entry] of sentinels) {
    // One that gave links is shown again: it may have stayed in view, and so never fire a second time.
    if (gained && entry === lastSentinel) entry.visited = false;
    const isLast = !target.nextElementSibling; // some lists watch their last row
    if (entry.visited || !target.isConnected || (target.textContent.length > 100 && !isLast)) continue;
    if (barrenSentinels > 20 && !gained) break;
    barrenSentinels = gained ? 0 : barrenSentinels + 1;
    entry.visited = true;
    target.scrollIntoView({ block: "end", behavior: "instant" });
    entry.watcher.unobserve(target);
    entry.observe(target);
    sentinels.set(target, entry);
    return entry;
  }
  return null;
}
let lastSentinel = null;
let barrenSentinels = 0;

function click(control, kind) {
  if (kind === "next" && !hasTurned) {
    saved = serialise();
    hasTurned = true;
  }
  lastClick = control;
  control.element.click();
  return kind;
}

api.advance = (gained) => {
  firstPath ??= location.pathname;
  if (location.pathname !== firstPath) foundRoutes.add(location.href);
  for (const key of lastClick ? [lastClick.element, lastClick.label] : []) {
    barren.set(key, gained ? 0 : (barren.get(key) ?? 0) + 1);
  }
  if (gained && lastClick) scrolled.clear();
  if (gained && !lastClick) barren.clear();
  lastClick = null;

  const more = findControl("more");
  if (more) {
    saved ??= serialise();
    return click(more, "more");
  }
  if (sentinels.size) saved ??= serialise();
  const wasScrolled = lastScrolled;
  for (const element of scrollers()) {
    saved ??= serialise();
    if (scroll(element, gained && element === wasScrolled)) {
      lastScrolled = element;
      lastSentinel = null;
      return "scroll";
    }
  }
  lastScrolled = null;
  if ((lastSentinel = showSentinel(gained))) return "scroll";
  const next = findControl("next");
  return next && click(next, "next");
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
