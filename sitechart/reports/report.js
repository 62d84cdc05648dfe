// Draws the tables from the data beside it. All text is set as text.

const read = (id) => JSON.parse(document.getElementById(id).textContent);
const [facts] = read("facts");
const AT_ONCE = 50; // rows
const KEEP_COLUMNS = ["List it", "List them all"];
const search = document.getElementById("search");

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// What became of each URL.

const toFate = ([url, reason, detail, foundOn, status, date, dateSource, newText, rendered, failing, unlinked]) => (
  { url, reason, detail, foundOn, status, date, dateSource, newText, rendered, failing, unlinked }
);
const fates = [...read("listed"), ...read("unlisted")].map(toFate);
const days = new Map();
function day(seconds) {
  const number = Math.floor(seconds / 86400);
  if (!days.has(number)) days.set(number, seconds ? new Date(seconds * 1000).toISOString().slice(0, 10) : "");
  return days.get(number);
}
const whyNot = ({ reason, detail }) => facts.meanings[reason] + (detail ? ` (${detail})` : "");

function standing({ reason }) {
  if (!reason) return facts.isDone ? "Listed" : "Belongs in the sitemap";
  return facts.putOff.includes(reason) ? "Put off" : "Left out";
}

function remarks(fate) {
  if (fate.reason) return whyNot(fate);
  const failing = fate.failing && `failing since ${day(fate.failing)}, and kept as it was (${fate.detail})`;
  return [failing, fate.unlinked && `nothing has linked to it since ${day(fate.unlinked)}`].filter(Boolean).join("; ");
}

let byUrl = null;
function story(fate) {
  byUrl ??= new Map(fates.map((each) => [each.url, each]));
  const path = new Set();
  for (let url = fate.url; url && !path.has(url); url = byUrl.get(url)?.foundOn) path.add(url);
  return [
    fate.status ? `It answered ${fate.status}.` : "It gave no answer, or was not requested.",
    fate.date && `Its date is from ${fate.dateSource}.`,
    fate.newText && `New at its last change: “${fate.newText}”`,
    fate.rendered && `It was rendered in Chrome: ${fate.rendered}.`,
    `The way to it: ${[...path].reverse().map(short).join(" → ")}`,
  ].filter(Boolean);
}

function changes() {
  const changed = new Map(read("changed").map(toFate).map((fate) => [fate.url, fate]));
  const kinds = {
    removed: ["Removed", whyNot],
    added: ["Added", ({ foundOn }) => (foundOn ? `it was found on ${foundOn}` : "it is a start URL, or a seed names it")],
    modified: ["Given a new date", ({ newText }) => (newText ? `it now says “${newText}”` : "its text, links or pictures changed")],
  };
  const rows = Object.entries(kinds).flatMap(([kind, [name, why]]) =>
    (facts.changes[kind] ?? []).map((url) => {
      const fate = changed.get(url);
      const reason = kind === "removed" && !fate.reason ? "a rule in the settings leaves it out" : why(fate);
      return [url, facts.isDone ? name : `Would be ${name.toLowerCase()}`, reason];
    }),
  );
  const title = facts.isDone ? "What changed" : "What would have changed";
  return rows.length ? [{ title, columns: ["Page", "Change", "Why"], rows, total: facts.changeCount }] : [];
}

// One block of settings for all that is ticked, since a key may stand only once.

const kept = new Set();
const keepBox = element("pre");
const keepHelp = "Put this under [crawl] in the config file, in place of any keep that is there.";
const keepNote = element("aside", { hidden: true }, keepHelp, keepBox);

function tickBox(pattern, label) {
  const onchange = ({ target }) => {
    target.checked ? kept.add(pattern) : kept.delete(pattern);
    const quoted = [...facts.keep, ...kept].map((each) => (each.includes("'") ? JSON.stringify(each) : `'${each}'`));
    keepBox.textContent = `keep = [\n${quoted.map((each) => `  ${each},\n`).join("")}]`;
    keepNote.hidden = !kept.size;
  };
  return element("input", { type: "checkbox", checked: kept.has(pattern), ariaLabel: label, onchange });
}

// Tables.

const short = (text) => text.replaceAll(facts.site + "/", "/");

function cell(value, column) {
  const made = element("td");
  made.dataset.head = column;
  if (KEEP_COLUMNS.includes(column)) made.append(tickBox(value, column));
  else if (typeof value === "number") made.append(value.toLocaleString("en"));
  else if (/^https?:\/\/\S+$/.test(value) && column !== "Title" && URL.canParse(value)) made.append(element("a", { href: value }, short(value)));
  else if (value) made.append(short(value));
  return made;
}

// A spreadsheet must not take a title for a formula, even where it splits cells at semicolons.
const csvCell = (value) => `"${String(value).replace(/^[=+@-]/, "'$&").replace(/;(?=[=+@-])/g, "; ").replaceAll('"', '""')}"`;

class Table {
  constructor({ title, columns, rows, total, about }, isOpen) {
    Object.assign(this, { title, columns, rows, total, isOpen, matching: rows, limit: AT_ONCE });
    this.heads = columns.map((name, at) => element("th", {}, element("button", { onclick: () => this.sort(at) }, name)));
    [this.count, this.body] = [element("b"), element("tbody")];
    this.more = element("button", { onclick: () => this.draw((this.limit *= 4)) }, "Show more");
    const cut = total > rows.length ? `These are the first ${rows.length.toLocaleString("en")} of ${total.toLocaleString("en")}.` : "";
    this.box = element("details", { open: isOpen },
      element("summary", {}, title, " ", this.count),
      element("p", { className: "quiet" }, about ?? cut),
      element("table", {}, element("thead", {}, element("tr", {}, ...this.heads)), this.body),
      element("footer", {}, this.more, element("button", { onclick: () => this.save() }, "Save as CSV")),
    );
    this.draw();
  }

  filter(words) {
    const holdsAll = (row) => words.every((word) => (row.text ??= searchable(row)).includes(word));
    this.matching = words.length ? this.rows.filter(holdsAll) : this.rows;
    Object.assign(this.box, { hidden: !this.matching.length, open: words.length > 0 || this.isOpen });
    this.limit = AT_ONCE;
    this.draw();
  }

  sort(at) {
    const sign = this.heads[at].ariaSort === "ascending" ? -1 : 1;
    this.heads.forEach((head, each) => (head.ariaSort = each === at ? (sign > 0 ? "ascending" : "descending") : null));
    for (const rows of new Set([this.rows, this.matching])) rows.sort((a, b) => sign * ((a[at] > b[at]) - (a[at] < b[at])));
    this.draw();
  }

  draw() {
    this.count.textContent = (this.matching === this.rows ? this.total : this.matching.length).toLocaleString("en");
    this.more.hidden = this.matching.length <= this.limit;
    this.body.replaceChildren(...this.matching.slice(0, this.limit).map((row) => this.line(row)));
  }

  line(row) {
    const cells = row.map((value, at) => cell(value, this.columns[at]));
    const tell = ({ target }) => target.replaceWith(...story(row.fate).map((text) => element("p", { className: "quiet" }, text)));
    if (row.fate) cells[2].append(element("button", { className: "story", onclick: tell }, "Details"));
    return element("tr", {}, ...cells);
  }

  save() {
    const text = [this.columns, ...this.matching].map((row) => row.map(csvCell).join(",")).join("\r\n");
    const href = URL.createObjectURL(new Blob(["\ufeff", text, "\r\n"], { type: "text/csv" }));
    element("a", { href, download: `${this.title}.csv` }).click();
  }
}

// A URL is found as it is sent, and as it is read.
function searchable(row) {
  const text = row.join(" ");
  try {
    return (text.includes("%") ? `${text} ${decodeURI(row[0])}` : text).toLowerCase();
  } catch {
    return text.toLowerCase();
  }
}

const everyUrl = {
  title: "Every URL",
  columns: ["URL", "Standing", "Why", "Date"],
  rows: fates.map((fate) => Object.assign([fate.url, standing(fate), remarks(fate), day(fate.date)], { fate })),
  total: fates.length,
};
const tables = [...facts.first, ...changes(), ...facts.others, everyUrl].map((each, at) => new Table(each, at === 0));
const unknown = element("p", { hidden: true }, "No URL here matches. Nothing links to it from the pages that were crawled; --explain says whether a rule would stop it too.");
document.querySelector("main").append(...tables.map((table) => table.box), unknown, keepNote);

search.addEventListener("input", () => {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const table of tables) table.filter(words);
  unknown.hidden = tables.some((table) => table.matching.length);
});
for (const button of document.querySelectorAll(".section")) {
  button.addEventListener("click", () => {
    search.value = button.textContent;
    search.dispatchEvent(new Event("input"));
    search.scrollIntoView();
  });
}

// Cron may have stopped, and then no run says so.
const header = document.querySelector("header");
const age = Math.floor((Date.now() - Date.parse(header.querySelector("time").dateTime)) / 86400e3);
if (age >= 2) {
  header.append(element("p", { className: "cause" }, `That was ${age} days ago. If it should run each night, check the job.`));
  header.classList.replace("good", "warn");
}
