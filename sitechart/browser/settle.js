// Runs before the page's own scripts. Tells when the page is at rest, and collects links as they appear.

const { Map, Promise, Set, URL } = window; // a page may replace them
const api = {};
Object.defineProperty(window, "__sitechart", { value: api });

const realTimeout = setTimeout.bind(window);
const realFrame = requestAnimationFrame.bind(window);
const pause = (ms) => new Promise((resolve) => realTimeout(resolve, ms));
const nextFrame = () => Promise.race([new Promise(realFrame), pause(100)]);

function wrap(owner, name, around) {
  const original = owner[name];
  owner[name] = function (...args) {
    return around.call(this, original.bind(this), ...args);
  };
}

// Each page starts as a first visit, and nothing waits for a person.
try {
  localStorage.clear();
  sessionStorage.clear();
} catch {}
api.leave = () => void Reflect.defineProperty(document, "cookie", { set() {} }); // some set one as they are left
Object.assign(window, { alert() {}, print() {}, confirm: () => false, prompt: () => null });
delete Navigator.prototype.serviceWorker;
HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => {};
addEventListener("submit", (event) => event.preventDefault(), true);

// Requests.
let pending = 0;
const track = (promise) => {
  pending++;
  const done = () => pending--;
  promise.then(done, done);
  return promise;
};
wrap(window, "fetch", (original, ...args) => track(original(...args)));
for (const name of ["json", "text", "blob", "arrayBuffer"]) wrap(Response.prototype, name, (original) => track(original()));
wrap(XMLHttpRequest.prototype, "send", function (original, ...args) {
  const ended = new Promise((resolve) => this.addEventListener("loadend", resolve, { once: true }));
  original(...args);
  if (this.readyState !== XMLHttpRequest.DONE) track(ended);
});

// Timers. One that was set by a chain of others is a clock or a poll, and is waited for only on a blank page.
const MAX_CHAIN = 3;
const timers = new Map();
const intervals = new Map(); // to their periods
const LONGEST_POLL = 500; // ms
let mayBePolled = false; // some pages only note a scroll, and act on it at the next tick
let chain = 0;
wrap(window, "setTimeout", (original, callback, delay, ...args) => {
  if (typeof callback !== "function") return original(callback, delay, ...args);
  const link = chain + 1;
  const id = original(() => {
    timers.delete(id);
    chain = link;
    try {
      callback.apply(window, args);
    } finally {
      chain = 0;
    }
  }, delay);
  timers.set(id, { seconds: (Number(delay) || 0) / 1000, link });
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

// Links. A virtual list removes its rows again, so they are taken as they come.
const roots = [document];
const seenLinks = new Set();
let newLinks = [];
let changes = 0;
let removedLinks = 0;

// In SVG, `href` is no string.
const hrefOf = (link) => (typeof link.href === "string" ? link.href : Object.assign(document.createElement("a"), { href: link.getAttribute("href") }).href);

function harvest(node) {
  if (!node.querySelectorAll) return;
  for (const link of [node, ...node.querySelectorAll("a[href], area[href]")]) {
    const href = link.matches?.("a[href], area[href]") && hrefOf(link);
    if (!href || seenLinks.has(href)) continue;
    seenLinks.add(href);
    newLinks.push([href, link.getAttribute("rel") ?? ""]);
  }
}

const observer = new MutationObserver((records) => {
  changes++;
  if (document.readyState === "loading") return; // the whole document is read once it is there
  for (const record of records) {
    if (record.type === "attributes") {
      harvest(record.target);
      removedLinks++;
    }
    record.addedNodes.forEach(harvest);
    for (const node of record.removedNodes) if (node.matches?.("a[href], :has(a[href])")) removedLinks++;
  }
});
const observe = (root) => observer.observe(root, { childList: true, subtree: true, attributeFilter: ["href"] });
observe(document);
document.addEventListener("readystatechange", () => roots.forEach(harvest));
wrap(Element.prototype, "attachShadow", (original, options) => {
  const root = original(options);
  roots.push(root);
  observe(root);
  return root;
});

// React does its work in slices, each started by a message to itself.
wrap(MessagePort.prototype, "postMessage", (original, ...args) => {
  changes++;
  original(...args);
});

let thrown = "";
addEventListener("error", (event) => (thrown ||= event.message ?? ""));

const everywhere = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);

function isBlank() {
  const app = document.querySelector("main, #root, #app, #__next, app-root") ?? document.body;
  if (!app) return true;
  const hasContent = [app, ...roots.slice(1)].some((root) => root.querySelector("a[href], img, h1"));
  return !hasContent && !/\S/.test(app.innerText.replace(/loading\W*/i, ""));
}

// Waits two frames, the time that observers and frameworks take to react, and reports.
api.watch = async (settle, patience) => {
  await pause(0);
  const before = changes;
  await nextFrame();
  await nextFrame();
  const polls = mayBePolled && !newLinks.length ? [...intervals.values()].filter((ms) => ms <= LONGEST_POLL) : [];
  mayBePolled = false;
  if (polls.length) await pause(Math.max(...polls));
  const links = newLinks;
  newLinks = [];
  const blank = patience > 0 && isBlank();
  const isAwaited = ({ seconds, link }) => (seconds < settle && link <= MAX_CHAIN) || (blank && seconds < patience);
  return {
    links,
    blank,
    thrown,
    address: location.href,
    quiet: document.readyState === "complete" && !pending && changes === before,
    timers: [...timers.values()].some(isAwaited) || (blank && intervals.size > 0),
  };
};
