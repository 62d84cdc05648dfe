// Runs before the page's own scripts, and makes it a first visit that waits for no person and sends no form.

const { Map, MessageChannel, Promise, Set, URL } = window; // a page may replace them
const api = {};
Object.defineProperty(window, "__sitechart", { value: api });

function wrap(owner, name, around) {
  const original = owner[name];
  owner[name] = function (...args) {
    return around.call(this, original.bind(this), ...args);
  };
}

try {
  localStorage.clear();
  sessionStorage.clear();
} catch {}
api.leave = () => void Reflect.defineProperty(document, "cookie", { set() {} }); // some set one as they are left
Object.assign(window, { alert() {}, print() {}, confirm: () => false, prompt: () => null });
delete Navigator.prototype.serviceWorker;

let refusedForms = 0;
HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => void refusedForms++;
addEventListener("submit", (event) => (refusedForms++, event.preventDefault()), true);

let thrown = "";
addEventListener("error", (event) => (thrown ||= event.message ?? ""));
addEventListener("unhandledrejection", (event) => (thrown ||= event.reason?.stack?.split("\n")[0] ?? ""));

const roots = [document];

function serialise() {
  const root = document.documentElement;
  const shadowRoots = roots.slice(1);
  const inside = root.getHTML ? root.getHTML({ shadowRoots }) : root.innerHTML;
  return root.cloneNode(false).outerHTML.replace("</html>", "") + inside + "</html>";
}

// The page as it was before we turned it into another one, or began to hide its rows.
let frozen = null;
const freeze = () => (frozen ??= serialise());
