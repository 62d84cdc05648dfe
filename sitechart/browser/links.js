// Collects links as they appear, since a virtual list removes its rows again.

const LINKS = "a[href], area[href]";
const TELLING_ATTRIBUTE = /^rel$|method|confirm|delete/; // whether a link is to be followed
const seenLinks = new Set();
let newLinks = [];
let changes = 0;
let removedLinks = 0;
let unretired = [];

// In SVG, `href` is no string.
const hrefOf = (link) =>
  typeof link.href === "string" ? link.href : Object.assign(document.createElement("a"), { href: link.getAttribute("href") }).href;

function harvest(node) {
  if (!node.querySelectorAll) return;
  for (const link of [node, ...node.querySelectorAll(LINKS)]) {
    const href = link.matches?.(LINKS) && hrefOf(link);
    if (!href || seenLinks.has(href)) continue;
    seenLinks.add(href);
    const names = link.getAttributeNames().filter((name) => TELLING_ATTRIBUTE.test(name));
    const attributes = Object.fromEntries(names.map((name) => [name, link.getAttribute(name)]));
    if (link.getAttribute("onclick")?.includes("confirm(")) attributes.onclick = "confirm()";
    newLinks.push([href, attributes]);
    unretired.push(link);
  }
}

const observer = new MutationObserver((records) => {
  changes++;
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
// While the document is parsed, a record of each node would cost more than reading it whole afterwards.
document.addEventListener("readystatechange", () => {
  observe(document);
  roots.forEach(harvest);
});
wrap(Element.prototype, "attachShadow", (original, options) => {
  const root = original(options);
  roots.push(root);
  observe(root);
  return root;
});

// Laying out a long list takes most of its time and memory. Its rows are only hidden, since a framework may own them.
const MOST_SHOWN = 2000; // links
const LEAST_SHOWN = 300;
const LEAST_ROWS = 40;
const RETIRED = "data-sitechart-retired";
const lists = new WeakSet();

function retireRows() {
  if (unretired.length < MOST_SHOWN) return;
  const old = unretired.splice(0, unretired.length - LEAST_SHOWN);
  const newest = unretired.at(-1);
  if (2 * removedLinks > seenLinks.size) return; // it uses its rows again
  freeze();
  for (let row of old) {
    while (row.parentElement && !lists.has(row.parentElement) && row.parentElement.childElementCount < LEAST_ROWS) {
      row = row.parentElement;
    }
    if (!row.parentElement?.contains(newest) || row.contains(newest)) continue;
    lists.add(row.parentElement);
    row.setAttribute(RETIRED, "");
    row.style.setProperty("display", "none", "important");
  }
}

const everywhere = (selector) =>
  roots.flatMap((root) => [...root.querySelectorAll(`:is(${selector}):not([${RETIRED}], [${RETIRED}] *)`)]);
