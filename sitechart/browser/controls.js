// Finds what may be pressed: "view more", the next page of a pager or a carousel, and what is closed.

const RULES = config.rules.map(([kind, pattern]) => [kind, new RegExp(pattern)]);
const PRESSABLE = "button, input[type=button], input[type=submit], [role=button], a";
const FIELDS = "textarea, select, input:not([type=hidden], [type=button], [type=submit], [type=search])";
const PAGER = "nav, [role=navigation], [class*=pagin i], [class*=pager i], [class*=paging i], [aria-label*=pag i]";
const CURRENT = "[aria-current], [class*=active i], [class*=current i], [class*=selected i], :disabled";
const CLOSED = "[aria-expanded=false], [aria-haspopup]:not([aria-expanded], [aria-haspopup=false]), [role=tab][aria-selected=false]";
const LEAST_LIST = 5; // links

const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
const isEnabled = (element) => !element.closest(":disabled, [aria-disabled=true], .disabled") && isVisible(element);
const isHere = (href) => href.split("#")[0] === location.href.split("#")[0];
const leadsAway = (link) => !/^javascript:/.test(hrefOf(link)) && !isHere(hrefOf(link));
const isRealLink = (element) => !!element.closest("a[href]") && leadsAway(element.closest("a[href]"));
const submitsForm = (element) => element.closest("button, input")?.matches("form :not([type=button]), [form]");
const holdsThePage = (form) => !!form && form.querySelectorAll("a[href]").length > document.links.length / 2;
const isLinkForm = (button) =>
  !!button.form?.matches(":not([method]), [method=get i]") && !button.matches("[formmethod]") && !button.form.querySelector(FIELDS);
const leaves = (selector) => everywhere(selector).filter((each) => !each.firstElementChild);
const wrapperOf = (element) => (element.parentElement?.childElementCount === 1 ? element.parentElement : element);
const sortOf = (element) => [element.localName, ...element.classList].join(".").slice(0, 100);

// "Next" among fields to fill may save a draft. Some sites wrap the whole page in a form, and submitting is refused anyway.
function mayWrite({ element, kind }) {
  const form = element.closest("form");
  if (kind === "next" && form?.querySelector(FIELDS)) return true;
  return submitsForm(element) && !holdsThePage(form) && !isLinkForm(element);
}

function labelOf(element) {
  const text = element.textContent.length < 300 ? element.textContent.replace(/\s+/g, " ") : "-";
  const names = [element, wrapperOf(element)].map((each) => each.getAttribute("aria-label") ?? each.title);
  const value = element.matches("input") ? element.value : "";
  const given = [text, value, ...names].map((label) => String(label ?? "").trim().toLowerCase()).filter(Boolean);
  return given.find((label) => /[\p{L}\p{N}]/u.test(label)) ?? given[0] ?? "";
}

// A control, with the kind that its label gives it.
function controlOf(element) {
  const label = labelOf(element);
  const parts = [element, wrapperOf(element), element.querySelector("svg, i, span") ?? element];
  const names = parts.map((each) => `${each.getAttribute("class")} ${each.getAttribute("data-testid")}`).join(" ");
  const subject = `${label}\t${element.id} ${names} rel=${element.rel}`.toLowerCase();
  return { element, label, kind: RULES.find(([, pattern]) => pattern.test(subject))?.[0] };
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

function* moreControls() {
  for (const element of chosenByOwner()) yield { element, label: labelOf(element), kind: "more", isChosen: true };
  yield* labelled("more", everywhere(PRESSABLE));
  yield* labelled("more", leaves("div, span, li, p"));
}

function* nextControls(pageNumber) {
  yield* labelled("next", everywhere(PRESSABLE + ", :is(li, div, span)[class*=next i]:not(:has(a, button, [role=button]))"));
  for (const element of leaves("button, a, li, span, div, td")) {
    if (element.textContent.trim() === String(pageNumber + 1) && isInPager(element, pageNumber)) {
      yield { element, label: "a page number", kind: "next", isNumber: true };
    }
  }
}

function* labelled(kind, elements) {
  for (const element of elements) {
    const control = !isRealLink(element) && controlOf(element);
    if (control?.kind === kind) yield control;
  }
}

// It follows the number of this page, which is marked as such or cannot be pressed; or both stand in a named pager.
function isInPager(element, pageNumber) {
  const isPressable = (each) => each.closest(PRESSABLE) || getComputedStyle(each).cursor === "pointer";
  if (isRealLink(element) || !isPressable(element)) return false;
  let group = element;
  for (let up = 0; up < 4 && (group = group.parentElement) && group.textContent.length < 500; up++) {
    const current = [...group.querySelectorAll("*")].findLast((each) => each.textContent.trim() === String(pageNumber));
    if (current) return !!group.closest(PAGER) || group.contains(current.closest(CURRENT)) || !isPressable(current);
  }
  return false;
}

// Those of one `label` are alike on every page of a layout.
function* closedControls() {
  for (const element of everywhere(CLOSED)) {
    if (!element.click || element.closest("form:not(:has(a[href]))") || element.matches("input, select")) continue;
    if (submitsForm(element) || isRealLink(element) || element.disabled) continue;
    const words = element.closest("nav, header, [role=tablist]") ? labelOf(element).replace(/\d/g, "").trim().slice(0, 40) : "";
    yield { element, label: sortOf(element) + (words && ` "${words}"`), kind: "open", isNamed: !!words };
  }
}

// For a list whose control would send a form. A "next" with no list beside it is a step of that form.
function leftAlone() {
  if (!document.forms.length) return null;
  const own = chosenByOwner();
  const isOfList = ({ element, kind }) =>
    kind === "more" || element.closest(PAGER) || element.closest("form")?.querySelectorAll("a[href]").length >= LEAST_LIST;
  const controls = [...labelled("more", everywhere(PRESSABLE)), ...nextControls(1)];
  return controls.find((each) => mayWrite(each) && isOfList(each) && isEnabled(each.element) && !own.includes(each.element));
}

function selectorFor(element) {
  if (element.id) return `#${CSS.escape(element.id)}`;
  const form = element.closest("form");
  const action = form?.getAttribute("action");
  const tag = element.matches("a[href^='javascript:']") ? "a[href^='javascript:']" : element.localName;
  const own = tag + [...element.classList].map((name) => `.${CSS.escape(name)}`).join("");
  return `${action ? `form[action=${JSON.stringify(action)}] ` : form ? "form " : ""}${own}`;
}
