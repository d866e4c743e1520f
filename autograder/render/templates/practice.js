"use strict";

const DECIMAL = String.raw`(?:\d+\.?\d*|\.\d+)`;
const AMBIGUOUS = /^[1-9]\d{0,2},\d{3}$/;
const NONE = "none"; // the value of the box "None of these"

// This mirrors number_from_text in bank/reading.py. One table of cases, tests/numbers.json, tests both.
function readNumber(typed) {
  const text = typed
    .replace(/\p{Nd}/gu, plainDigit)
    .replace(/(\d)(?=[¼-¾⅐-⅞])/g, "$1 ")
    .replace(/[⁺⁻]?[⁰¹²³⁴-⁹]+(?![⁰¹²³⁴-⁹⁄])/g, "^$&")
    .normalize("NFKC").toLowerCase()
    .replace(/[−‐-―]/g, "-").replace(/[⁄∕]/g, "/")
    .replace(/\s+/g, " ").trim().replace(/^['≈~ ]+/, "")
    .replace(/[\d.,]+/g, withPoint)
    .replace(/ ?[x×*·⋅] ?10 ?(?:\^|\*\*) ?\(?([-+]?\d+)\)?$/, "e$1")
    .replace(/ ?([-+/%]) ?/g, "$1");
  if (text.match(String.raw`^[-+]?${DECIMAL}(e[-+]?\d+)?$`)) return Number(text);
  if (text.match(`^[-+]?${DECIMAL}%$`)) return Number(text.slice(0, -1)) / 100;
  const [, sign, whole = 0, above, below] = text.match(String.raw`^([-+]?)(?:(\d+) )?(${DECIMAL})/(-?${DECIMAL})$`) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(whole) + above / below);
}

// Unicode lists the ten digits of every script in order, from zero.
function plainDigit(digit) {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before++;
  return before % 10;
}

function withPoint(digits) {
  if (AMBIGUOUS.test(digits)) return digits;
  if (/^[1-9]\d{0,2}(,\d{3})+\.\d+$/.test(digits)) return digits.replaceAll(",", "");
  return (/^[1-9]\d{0,2}(\.\d{3})+,\d+$/.test(digits) ? digits.replaceAll(".", "") : digits).replaceAll(",", ".");
}

// Returns `fits`, which compares what was given with an element's answer, or `doubt`, which says why not.
function read(entry) {
  const { kind } = entry.dataset;
  if (kind !== "number") {
    const ticked = [...entry.querySelectorAll(":checked")].map((box) => box.value);
    if (!ticked.length) return { doubt: "Not answered yet." };
    const letters = ticked.filter((value) => value !== NONE).join("");
    return { fits: ({ key, answer = key }) => answer === letters };
  }
  const typed = entry.querySelector("input").value.trim();
  const given = readNumber(typed);
  if (!typed) return { doubt: "Not answered yet." };
  if (AMBIGUOUS.test(typed.replace(/^[-−+]/, ""))) {
    return { doubt: `Is that ${typed.replace(",", ".")} or ${typed.replace(",", "")}? Type it without the comma.` };
  }
  if (!Number.isFinite(given)) return { doubt: "That is not a number. Type one like 0.125 or 1/8." };
  return { fits: ({ key, answer = key, allowance }) => Math.abs(given - answer) <= allowance };
}

function check(entry) {
  const { fits, doubt } = read(entry);
  const right = !doubt && fits(entry.dataset);
  const verdict = document.createElement("p");
  verdict.className = doubt ? "quiet" : right ? "right" : "wrong";
  verdict.textContent = doubt ?? (right ? "✓ Right." : "✗ Not right.");
  const status = entry.querySelector("[role=status]");
  status.replaceChildren(verdict);
  // A grid's boxes are too narrow for hints, so it shows each one once, below them.
  const place = entry.closest(".grid")?.nextElementSibling ?? status;
  for (const hint of doubt ? [] : entry.querySelectorAll("template")) {
    if (fits(hint.dataset) && !place.textContent.includes(hint.content.textContent)) place.append(hint.content.cloneNode(true));
  }
}

// "None of these" and the other boxes exclude each other.
function untickOpposites(entry, ticked) {
  for (const box of entry.querySelectorAll(":checked")) {
    if ((box.value === NONE) !== (ticked.value === NONE)) box.checked = false;
  }
}

// Where the browser refuses storage, work goes into the tab's history entry, which outlasts a reload.
const keptInTab = history.state ?? {};
// Following a link starts another entry.
window.addEventListener("hashchange", () => history.replaceState(keptInTab, ""));

function load(name) {
  try {
    return keptInTab[name] ?? JSON.parse(localStorage.getItem(name));
  } catch {
    return null;
  }
}

function save(name, record) {
  try {
    localStorage.setItem(name, JSON.stringify(record));
    delete keptInTab[name];
  } catch {
    keptInTab[name] = record;
  }
  const isRefused = Object.keys(keptInTab).length > 0;
  if (isRefused || history.state) history.replaceState(isRefused ? keptInTab : null, "");
  document.querySelector(".saved").hidden = isRefused;
  document.querySelector(".unsaved").hidden = !isRefused;
}

// Results are not stored. A box that had one is checked again, so a mended key takes effect.
function workIn(section) {
  const all = (selector) => [...section.querySelectorAll(selector)];
  return {
    answers: all("input").map((input) => (input.type === "text" ? input.value : input.checked)),
    checked: all("[role=status]").map((status) => status.hasChildNodes()),
    opened: all("details").map((details) => details.open),
  };
}

function restoreWork(section, { answers, checked, opened }) {
  section.querySelectorAll("input").forEach((input, index) => {
    input[input.type === "text" ? "value" : "checked"] = answers?.[index] ?? "";
  });
  section.querySelectorAll(".entry").forEach((entry, index) => checked?.[index] && check(entry));
  section.querySelectorAll("details").forEach((details, index) => (details.open = opened?.[index]));
}

function setUpProblem(section) {
  const variants = [...section.querySelectorAll(":scope > template")];
  const digests = variants.map((variant) => variant.dataset.digest);
  // Pages on one site, or on one disk, share their storage. The first variant tells them apart.
  const name = `uatkit practice/${document.title}/${digests[0]}`;
  let shown, ordinal, lastKnown;

  function show(index, number) {
    [shown, ordinal] = [index % variants.length, number % variants.length];
    section.querySelector(".variant").replaceChildren(variants[shown].content.cloneNode(true));
    section.querySelector(".count").textContent = `Set ${ordinal + 1} of ${variants.length}`;
  }

  const current = () => ({ digest: digests[shown], ordinal, ...workIn(section) });

  function resume() {
    const record = load(name);
    if (!digests.includes(record?.digest)) return;
    show(digests.indexOf(record.digest), record.ordinal);
    restoreWork(section, record);
    lastKnown = JSON.stringify(current());
  }

  // Restoring an open solution fires an event too. Saving then could undo newer work in another tab.
  function remember() {
    if (JSON.stringify(current()) === lastKnown) return;
    lastKnown = JSON.stringify(current());
    save(name, current());
  }

  show(Math.floor(Math.random() * variants.length), 0);
  resume();
  save(name, current()); // This also finds out whether the browser lets the page save.
  section.querySelector(".again").addEventListener("click", () => {
    show(shown + 1, ordinal + 1);
    remember();
    section.querySelector("h2").focus();
  });
  section.addEventListener("submit", (event) => {
    event.preventDefault();
    event.target.querySelectorAll(".hints").forEach((hints) => hints.replaceChildren());
    event.target.querySelectorAll(".entry").forEach(check);
    remember();
  });
  section.addEventListener("input", ({ target }) => {
    const entry = target.closest(".entry");
    if (target.checked) untickOpposites(entry, target);
    entry.querySelector("[role=status]").replaceChildren();
    remember();
  });
  section.addEventListener("toggle", remember, true); // It does not bubble.
  window.addEventListener("storage", (event) => event.key === name && resume()); // a change in another tab
}

document.querySelectorAll("section").forEach(setUpProblem);
