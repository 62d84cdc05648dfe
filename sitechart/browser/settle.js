// Tells when the page is at rest.

const realTimeout = setTimeout.bind(window);
const realFrame = requestAnimationFrame.bind(window);
const realFetch = fetch.bind(window);
const now = performance.now.bind(performance);
const pause = (ms) => new Promise((resolve) => realTimeout(resolve, ms));
const within = (ms, promise) => Promise.race([promise, pause(ms)]);

// React does its work in slices, each started by a message to itself. One of ours takes its turn behind them.
const channel = new MessageChannel();
const realPost = channel.port2.postMessage.bind(channel.port2);
const tick = () => new Promise((resolve) => {
  channel.port1.onmessage = resolve;
  realPost(0);
});
wrap(MessagePort.prototype, "postMessage", (original, ...args) => {
  changes++;
  original(...args);
});

// Waiting for frames is most of a simple page's time, so it is done only where something hangs on them.
let needsFrames = false;
for (const [owner, name] of [
  [window, "requestAnimationFrame"],
  [IntersectionObserver.prototype, "observe"],
  [ResizeObserver.prototype, "observe"],
]) {
  wrap(owner, name, (original, ...args) => {
    needsFrames = true;
    return original(...args);
  });
}
window.requestIdleCallback = (callback) => setTimeout(() => callback({ didTimeout: false, timeRemaining: () => 10 }));
window.cancelIdleCallback = (id) => clearTimeout(id);

// Requests.
let pending = 0;
let onIdle = () => {};
const isIdle = () => !pending && document.readyState === "complete";
const track = (promise) => {
  pending++;
  const done = () => {
    pending--;
    changes++;
    if (isIdle()) onIdle();
  };
  promise.then(done, done);
  return promise;
};
addEventListener("load", () => isIdle() && onIdle());
// Each returns a promise of its own, so that a failure that the page does not catch is still reported.
wrap(window, "fetch", (original, ...args) => track(original(...args)).then());
for (const name of ["json", "text", "blob", "arrayBuffer"]) {
  wrap(Response.prototype, name, function (original) {
    const body = track(original());
    if (this.ok) body.catch((error) => (thrown ||= `${this.url}: ${error.message}`)); // such as an error page for JSON
    return body.then();
  });
}
wrap(XMLHttpRequest.prototype, "send", function (original, ...args) {
  const ended = new Promise((resolve) => this.addEventListener("loadend", resolve, { once: true }));
  original(...args);
  if (this.readyState !== XMLHttpRequest.DONE) track(ended);
});

// Scripts and styles. Between their arrival and their running, nothing else shows that the page is busy.
const ASSETS = "script, link[rel~=stylesheet], link[rel=modulepreload]";
let loaded = [];
const hasLoaded = new Set();
for (const type of ["load", "error"]) {
  const note = ({ target }) => {
    const url = target.matches?.(ASSETS) && (target.src || target.href);
    if (!url) return;
    hasLoaded.add(url);
    loaded.push(url);
    changes++;
  };
  document.addEventListener(type, note, true);
}

async function untilRun([url, mayBeModule]) {
  const element = [...document.querySelectorAll(ASSETS)].find((each) => (each.src || each.href) === url);
  if (hasLoaded.has(url)) return;
  if (element) await new Promise((resolve) => ["load", "error"].forEach((type) => element.addEventListener(type, resolve)));
  else if (mayBeModule) await import(url).catch(() => {}); // a module runs only once
}

// Timers. One that was set by a chain of others is a clock or a poll, and is waited for only on a busy page.
const MAX_CHAIN = 3;
const timers = new Map();
const intervals = new Map(); // to their periods
const LONGEST_POLL = 500; // ms
let mayBePolled = false; // some pages only note a scroll, and act on it at the next tick
let chain = 0;
let skipped = 0; // ms
wrap(window, "setTimeout", (original, callback, delay, ...args) => {
  if (typeof callback !== "function") return original(callback, delay, ...args);
  const link = chain + 1;
  const run = () => {
    timers.delete(id);
    chain = link;
    try {
      callback.apply(window, args);
    } finally {
      chain = 0;
    }
  };
  const id = original(run, delay);
  const ms = Number(delay) || 0;
  timers.set(id, { seconds: ms / 1000, link, run, due: now() + skipped + ms });
  return id;
});
wrap(window, "setInterval", (original, ...args) => {
  const id = original(...args);
  intervals.set(id, Number(args[1]) || 0);
  return id;
});
for (const name of ["clearTimeout", "clearInterval"]) {
  wrap(window, name, (original, id) => {
    timers.delete(id);
    intervals.delete(id);
    original(id);
  });
}

// On a quiet page nothing happens until the next timer, so that need not be waited for. One that looks at the clock
// sets another, which runs in its own time.
function skipToTimer(isAwaited) {
  const [id, timer] = [...timers].reduce((first, each) => (each[1].due < first[1].due ? each : first));
  if (intervals.size || timer.link > 1 || !isAwaited(timer)) return;
  skipped = Math.max(skipped, timer.due - now());
  clearTimeout(id);
  try {
    timer.run();
  } catch (error) {
    reportError(error);
  }
}

// Differs if the page says something else.
api.gist = () => [document.title, document.head?.childElementCount, ...roots.map((root) => (root.body ?? root).textContent?.length)];

function isBlank() {
  const app = document.querySelector("main, #root, #app, #__next, app-root") ?? document.body;
  if (!app) return true;
  const hasContent = [app, ...roots.slice(1)].some((root) => root.querySelector("a[href], img, h1"));
  return !hasContent && !/\S/.test(app.innerText.replace(/loading\W*/i, ""));
}

const SPINNER = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), [class*=spinner i], [class*=skeleton i], [class*=loader i]";
const saysLoading = (each) => /^\s*loading\W*$/i.test(each.textContent);
const hasSpinner = () => [...everywhere(SPINNER), ...leaves("p, div, span, li").filter(saysLoading)].some(isVisible);

// Later timers are mostly time-outs.
const LATEST_TIMER = 30; // seconds
const hasTimerWithin = (limit) => [...timers.values()].some(({ seconds, link }) => link === 1 && seconds < limit);
const isLate = () => hasTimerWithin(LATEST_TIMER) && (isBlank() || everywhere("[aria-busy=true]").some(isVisible));

const REPORT_EVERY = 100; // ms
const LONGEST_WAIT = 1000; // for a frame or a script, on a busy machine

// Two frames are the time that observers take to react.
async function staysQuiet(isCareful) {
  const before = changes;
  for (let left = needsFrames || isCareful ? 2 : 0; left; left--) await within(LONGEST_WAIT, new Promise(realFrame));
  await tick();
  // Once the crawler has seen this request, it has also seen any import() before it.
  if (isCareful) await within(LONGEST_WAIT, realFetch(config.marker, { mode: "no-cors" }).catch(() => {}));
  await tick();
  return isIdle() && changes === before;
}

// Reports when the page is at rest, or a little later if it is not. `enough` is how much ends the wait once it has
// given links: "links" alone, a "quiet" page, or no short "timers" either.
api.watch = async ({ settle, patience, enough, hasLinks, assets, isCareful }) => {
  const end = now() + REPORT_EVERY;
  await within(LONGEST_WAIT, Promise.all(assets.map(untilRun)));
  let busy, atRest;
  do {
    if (!isIdle()) await within(REPORT_EVERY, new Promise((resolve) => (onIdle = resolve)));
    await tick();
    const isHasty = enough === "links" && newLinks.length && isIdle();
    const quiet = isHasty || (await staysQuiet(isCareful));
    const blank = patience > 0 && isBlank();
    busy = blank || (hasTimerWithin(patience) && hasSpinner());
    const isAwaited = ({ seconds, link }) => (seconds < settle && link <= MAX_CHAIN) || (busy && seconds < patience);
    const timersMatter = enough === "timers" || !(hasLinks || newLinks.length);
    const hasTimers = timersMatter && ([...timers.values()].some(isAwaited) || (blank && intervals.size > 0));
    const polls = mayBePolled && !newLinks.length ? [...intervals.values()].filter((ms) => ms <= LONGEST_POLL) : [];
    mayBePolled = false;
    atRest = quiet && !hasTimers && !polls.length;
    if (quiet && hasTimers && !patience) skipToTimer(isAwaited);
    if (!atRest && (quiet || polls.length)) await pause(Math.max(5, ...polls));
  } while (!atRest && now() < end);
  const delays = new Set([...timers.values()].filter(({ link }) => link <= MAX_CHAIN).map(({ seconds }) => seconds));
  const report = { timers: [...delays], links: newLinks, loaded, atRest, busy, thrown, address: location.href };
  [newLinks, loaded] = [[], []];
  return report;
};
