// A contact sheet's keys. The sheet is sent whole, and stays on the screen until the server has stored it.
"use strict";

const byId = (id) => document.getElementById(id);
const form = byId("sheet"), dialog = byId("whole-page"), confirmButton = byId("confirm");
const crops = [...form.querySelectorAll(".crop")];
const inputOf = (crop) => crop.querySelector("input");
let opened = null; // the crop whose page is in the dialog
let isTyping = false; // whether the box in focus has changed since it got the focus
let hasUnsavedWork = false, isSaving = false;

function focus(crop) {
  (crop ? inputOf(crop) : confirmButton).focus();
  if (crop) inputOf(crop).select();
}

const nextToVisit = () => form.querySelector(".doubtful, .refused");
const isEndInView = () =>
  inputOf(crops.at(-1)).getBoundingClientRect().bottom <= confirmButton.getBoundingClientRect().top;

function showPoints(crop) {
  const badge = crop.querySelector(".part-marks");
  badge.textContent = `${crop.dataset.points} of ${crop.dataset.worth}`;
  badge.hidden = !crop.dataset.points;
}

function openPage(crop) {
  opened = crop;
  const { title, key, worth, points, page, outline } = crop.dataset;
  byId("page-title").textContent = title;
  byId("key").textContent = key;
  byId("worth").textContent = worth;
  byId("points").value = points;
  const [left, top, width, height] = outline.split(" ").map((share) => `${share}%`);
  Object.assign(byId("outline").style, { left, top, width, height });
  const image = dialog.querySelector("img");
  image.onload = () => byId("outline").scrollIntoView({ block: "center" });
  image.removeAttribute("src"); // so that the last student's page is never taken for this one's
  image.src = page;
  dialog.showModal();
  byId("points").select();
}

function showRefusal({ picture, label, message, current }) {
  const crop = crops.find(({ dataset }) => dataset.picture === picture && dataset.label === label);
  crop.classList.add("refused");
  crop.querySelector(".remark").textContent = message;
  if (current) {
    inputOf(crop).value = current.entry;
    Object.assign(crop.dataset, { version: current.version, points: current.points });
    showPoints(crop);
  }
}

async function save() {
  const decisions = crops.map((crop) => {
    const { picture, label, version, points } = crop.dataset;
    return { picture, label, version: Number(version), entry: inputOf(crop).value, points };
  });
  const headers = { "Content-Type": "application/json", "X-Form-Token": form.dataset.token };
  let answer;
  isSaving = form.inert = true;
  try {
    const request = { method: "POST", headers, body: JSON.stringify(decisions), signal: AbortSignal.timeout(60000) };
    answer = await (await fetch(form.action, request)).json();
  } catch {
    answer = { error: "The server did not answer. What you typed is still here, so press Enter to try again." };
  }
  if ("saved" in answer) {
    hasUnsavedWork = false;
    location.assign(form.action);
    return;
  }
  isSaving = form.inert = false;
  byId("failure").textContent = answer.error;
  byId("failure").hidden = false;
  (answer.boxes ?? []).forEach(showRefusal);
  focus(nextToVisit());
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!isSaving) save();
});

form.addEventListener("keydown", (event) => {
  // A key that is held down must not confirm boxes that nobody has seen.
  if (event.key === "Enter" && event.repeat) return event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const crop = event.target.closest(".crop"), input = event.target;
  if (event.key === "Enter") {
    event.preventDefault();
    const mustStay = !event.shiftKey && (isTyping || nextToVisit());
    crop?.classList.remove("doubtful", "refused");
    if (mustStay) return focus(nextToVisit());
    if (event.shiftKey || isEndInView()) return form.requestSubmit();
    return scrollBy(0, 0.7 * innerHeight); // on a small screen, every box is shown before it is confirmed
  }
  if (!crop) {
    if (event.key.startsWith("Arrow") || event.key === " ") {
      event.preventDefault();
      focus(crops[0]);
    }
    return;
  }
  const isEditing = input.selectionEnd - input.selectionStart < input.value.length;
  const columns = crops.filter((each) => each.offsetTop === crops[0].offsetTop).length;
  const steps = { ArrowUp: -columns, ArrowDown: columns, ...(isEditing ? {} : { ArrowLeft: -1, ArrowRight: 1 }) };
  if (event.key in steps) {
    focus(crops[crops.indexOf(crop) + steps[event.key]] ?? crop);
  } else if (event.key === " " && !(isEditing && isTyping)) {
    openPage(crop);
  } else {
    return;
  }
  event.preventDefault();
});

form.addEventListener("focusin", () => (isTyping = false));
form.addEventListener("input", (event) => {
  hasUnsavedWork = isTyping = true;
  event.target.closest(".crop").classList.add("edited");
  event.target.closest(".crop").classList.remove("doubtful", "refused");
});

for (const crop of crops) {
  showPoints(crop);
  crop.querySelector("img").addEventListener("click", () => openPage(crop));
}

byId("points").addEventListener("input", (event) => {
  opened.dataset.points = event.target.value.trim();
  hasUnsavedWork = true;
  showPoints(opened);
});
dialog.addEventListener("keydown", (event) => {
  const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (direction) dialog.querySelector(".scan").scrollBy(0, 120 * direction);
  else if (event.key === " ") dialog.close();
  else return;
  event.preventDefault();
});
dialog.addEventListener("close", () => {
  focus(opened);
  isTyping = true; // so that Enter leaves this box, and does not yet confirm the sheet
});
addEventListener("beforeunload", (event) => hasUnsavedWork && event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && location.reload());

focus(nextToVisit());
