// Scrolls the window, inner containers, and the elements that the page is watching for into view.

// How many in a row may give no link.
const FRUITLESS_JUMPS = 3;
const FRUITLESS_STEPS = 50;
const BARREN_SENTINELS = 20;

// Placeholders and end-of-list markers that the page is watching for.
const sentinels = new Map();
let lastSentinel = null;
let barrenSentinels = 0;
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
wrap(EventTarget.prototype, "addEventListener", function (original, type, ...args) {
  if (["scroll", "scrollend", "wheel"].includes(type)) listensToScroll = true;
  return original(type, ...args);
});

const scrolled = new Map(); // an element, to its height and the count of removed links at the last scroll
const stepping = new Set(); // virtual lists, which show only the rows in view
let lastScrolled = null;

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
  if (stepping.has(element) && last.moved && element.scrollTop < bottom - 1 && last.fruitless < FRUITLESS_STEPS) {
    return moveTo(element.scrollTop + 0.9 * element.clientHeight);
  }
  const hasGrown = element.scrollHeight > last.height && last.fruitless < FRUITLESS_JUMPS;
  return hasGrown || (gained && element === lastScrolled) ? moveTo(bottom) : null;
}

function showSentinel(gained) {
  for (const [target, entry] of sentinels) {
    // One that gave links is shown again: it may have stayed in view, and so never fire a second time.
    if (gained && entry === lastSentinel) entry.visited = false;
    const isLast = !target.nextElementSibling; // some lists watch their last row
    if (entry.visited || !target.isConnected || (target.textContent.length > 100 && !isLast)) continue;
    if (barrenSentinels > BARREN_SENTINELS && !gained) break;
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

// Makes one move, if any is left. `gained` tells whether the last action gave links.
function scrollOnce(gained) {
  const moved = scrollers().find((element) => scroll(element, gained && element === lastScrolled));
  lastScrolled = moved ?? null;
  lastSentinel = moved ? null : showSentinel(gained);
  mayBePolled = !!(lastScrolled || lastSentinel);
  needsFrames ||= mayBePolled;
  return mayBePolled;
}
