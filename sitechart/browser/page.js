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

// A form that is a link, or that the owner named, may be taken over by a script. The browser itself sends none.
let refusedForms = 0;
let scriptsMaySend = false;
HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => void refusedForms++;
function refuseForm(event) {
  if (scriptsMaySend) return addEventListener("submit", (late) => late.preventDefault(), { once: true });
  refusedForms++;
  event.preventDefault();
}
addEventListener("submit", refuseForm, true);

// They are refused, and the crawler cannot see them.
const sockets = [];
for (const name of ["WebSocket", "EventSource"]) {
  const construct = (...call) => {
    const socket = Reflect.construct(...call);
    if (sockets.length < 20) sockets.push(socket.url);
    return socket;
  };
  window[name] = new Proxy(window[name], { construct });
}

let thrown = "";
addEventListener("error", (event) => (thrown ||= event.message ?? ""));
addEventListener("unhandledrejection", (event) => (thrown ||= event.reason?.message ?? ""));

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
