"use strict";

const DECIMAL = String.raw`(?:\d+\.?\d*|\.\d+)`;
const AMBIGUOUS = /^[1-9]\d{0,2},\d{3}$/;

// This mirrors number_from_text in bank/reading.py. One table of cases, tests/numbers.json, tests both.
function readNumber(typed) {
  const text = typed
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

function withPoint(digits) {
  if (AMBIGUOUS.test(digits)) return digits;
  if (/^[1-9]\d{0,2}(,\d{3})+\.\d+$/.test(digits)) return digits.replaceAll(",", "");
  return (/^[1-9]\d{0,2}(\.\d{3})+,\d+$/.test(digits) ? digits.replaceAll(".", "") : digits).replaceAll(",", ".");
}

// Returns `fits`, which compares what was given with an element's answer, or `doubt`, which says why not.
function read(entry) {
  const { kind } = entry.dataset;
  if (kind !== "number") {
    const letters = [...entry.querySelectorAll(":checked")].map((box) => box.value).join("");
    return letters || kind === "several" ? { fits: ({ key, answer = key }) => answer === letters } : { doubt: "Not answered yet." };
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

for (const section of document.querySelectorAll("section")) {
  const variants = section.querySelectorAll(":scope > template");
  const first = Math.floor(Math.random() * variants.length);
  let seen = 0;

  function showNext() {
    const variant = variants[(first + seen) % variants.length];
    section.querySelector(".variant").replaceChildren(variant.content.cloneNode(true));
    section.querySelector(".count").textContent = `Set ${(seen++ % variants.length) + 1} of ${variants.length}`;
  }

  showNext();
  section.querySelector(".again").addEventListener("click", () => {
    showNext();
    section.querySelector("h2").focus();
  });
  section.addEventListener("submit", (event) => {
    event.preventDefault();
    event.target.querySelectorAll(".hints").forEach((hints) => hints.replaceChildren());
    event.target.querySelectorAll(".entry").forEach(check);
  });
  section.addEventListener("input", (event) => {
    event.target.closest(".entry").querySelector("[role=status]").replaceChildren();
  });
}
