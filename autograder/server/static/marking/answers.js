// The page that shows one answer at a time. The next is fetched ahead, and marks are saved in the background.
import { MarkForm } from "./form.js";
import { listenToKeys } from "./keys.js";
import { Outbox, notice } from "./outbox.js";
import { Server } from "./requests.js";

const RENEW_SECONDS = 60; // a claim lasts ten times as long
const RETRY_SECONDS = 10;

const byId = (id) => document.getElementById(id);
const root = byId("marking");
const { part, state } = root.dataset;
const address = new URL(location);
const named = address.searchParams.has("named");
const staysPut = named || address.searchParams.has("only");
const item = Number(address.searchParams.get("item")) || null;
const server = new Server(root);
const outbox = new Outbox(root);

let card = null; // on the screen
let form = null;
let ahead = null; // {promise, card}: the answer that comes next
let latest = { comments: [], others: [] }; // what the server last said about the part
let saving = Promise.resolve(); // marks go one at a time, in order
let turn = 0; // counts the changes of answer, so that a late reply is never shown
let heard = 0; // the server's time in its latest reply
let isEditingRubric = false;
let renewed = Date.now();

// What is kept for this tab over a reload: the entry being made, and the marks that can be undone.
const kept = (kind) => JSON.parse(sessionStorage.getItem(outbox.key({ part, pseudonym: kind })));
const keep = (kind, value) => sessionStorage.setItem(outbox.key({ part, pseudonym: kind }), JSON.stringify(value));
const answerOf = (version) => version.split(".")[0];
const say = (words) => (byId("said").textContent = words);
const unsaved = () => outbox.entries(part).map((entry) => entry.pseudonym);

async function post(path, body) {
  const reply = (latest = await server.post(path, body));
  const { waiting, marked, comments } = reply;
  heard = Math.max(heard, reply.time);
  byId("progress").hidden = staysPut || state !== "waiting";
  Object.assign(byId("progress").firstChild, { max: waiting + marked || 1, value: marked });
  byId("progress").lastChild.textContent = `${marked} marked, ${waiting} to go`;
  if (form && String(form.offered) !== String(comments)) form.offer(comments);
  if (!byId("end").hidden) showEnd();
  return reply;
}

function release(cards, options) {
  const pseudonyms = cards.filter((each) => each?.is_waiting).map((each) => each.pseudonym);
  const spare = pseudonyms.filter((each) => !unsaved().includes(each));
  if (spare.length) server.post("claims", { release: spare, as_of: heard }, options).catch(() => {}); // or else they lapse
}

// Showing answers

/** Replace the answer on the screen with the one that `load` gives. If it fails, offer to try again. */
async function change(load, entry) {
  const own = ++turn;
  card = form = null;
  for (const id of ["card", "trouble"]) byId(id).replaceChildren();
  byId("end").hidden = true;
  try {
    const loaded = await load();
    if (own === turn) show(loaded, entry);
  } catch (error) {
    if (own === turn) byId("trouble").append(notice(error.message, { "Try again": () => change(load, entry) }));
  }
}

function show(loaded, entry) {
  card = loaded;
  if (card) address.searchParams.set("answer", card.pseudonym);
  else address.searchParams.delete("answer");
  history.replaceState(null, "", address);
  if (!card) return showEnd();
  byId("card").innerHTML = card.html;
  byId("rare-font").textContent = card.font;
  byId("title").textContent = card.title;
  byId("title").focus();
  byId("edit-rubric")?.setAttribute("href", `${part}rubric${address.search}`);
  const back = address.searchParams.get("back");
  for (const link of back ? byId("card").querySelectorAll("a.related") : []) link.search += `&back=${encodeURIComponent(back)}`;
  byId("card").querySelector("[data-do=skip]").hidden = staysPut;
  // An entry that was begun is offered again, but only for the very answer that it was made for.
  const drafts = [entry, kept(card.pseudonym), outbox.get(part, card.pseudonym)?.body];
  const draft = drafts.find((each) => each && answerOf(each.version) === answerOf(card.version));
  const remember = () => keep(card.pseudonym, { ...form.entry, version: card.version });
  form = new MarkForm(byId("card"), card, draft ?? card.given, remember);
  form.offer(latest.comments);
  if (draft && form.isChanged) form.prompt.textContent = "What is entered here is not saved yet.";
  if (card.taken) showTaken(card.taken);
  if (!staysPut && !ahead) fetchAhead();
}

function showEnd() {
  const { waiting, others } = latest;
  const left = state === "waiting" ? waiting - unsaved().length : 0;
  const isDone = state === "waiting" && !waiting;
  byId("end").querySelector("h2").textContent = isDone ? "Every answer is marked" : "That was the last one";
  byId("end").querySelector("p").textContent =
    left > 0 ? `${left} still to mark, which you skipped${others.length ? ` or which are with ${others.join(", ")}` : ""}.` : "";
  byId("end").querySelector("[data-do=again]").hidden = isDone;
  byId("end").hidden = false;
}

function showTaken(why) {
  const { pseudonym } = card;
  const actions = { "Take it over": () => open(pseudonym, { take_over: true }) };
  if (!staysPut) actions["Go to the next"] = moveOn;
  byId("trouble").replaceChildren(notice(why, actions));
}

async function fetchNext(after = "") {
  const but = [...unsaved(), after];
  return (await post("next", { state, item, after, but })).card;
}

function fetchAhead() {
  const own = (ahead = { promise: fetchNext(card.pseudonym) });
  own.promise.then((loaded) => (own.card = loaded), () => {});
}

function open(pseudonym, options = {}, entry = null) {
  release([card, ahead?.card].filter((each) => each?.pseudonym !== pseudonym));
  ahead = null;
  return change(async () => (await post(`answers/${pseudonym}/open`, { named, ...options })).card, entry);
}

function moveOn() {
  const [coming, after] = [ahead, card.pseudonym];
  ahead = null;
  // Where none was found ahead, one may have come free since.
  return change(async () => (await coming?.promise.catch(() => null)) ?? fetchNext(after));
}

function skip() {
  if (staysPut) return;
  release([card]);
  say("Left as it was.");
  moveOn();
}

// Saving

function save(clear = false) {
  if (!clear && form.isLocked) return;
  if (!clear && (form.prompt.textContent = form.fault)) return;
  const { pseudonym, version, rubric, title } = card;
  if (!clear && !form.isChanged && !card.is_waiting && !card.needs_review) return skip();
  const given = clear ? { items: null, points: "", comment: form.entry.comment } : form.entry;
  const body = { ...given, version, rubric, clear: clear || !form.hasMark };
  const entry = { part, pseudonym, title, body, summary: clear ? "no hand mark" : form.summary, time: Date.now() };
  outbox.put(entry);
  keep(pseudonym, null);
  say("Saving…");
  send(entry);
  if (staysPut || clear) change(() => saving.then(async () => (await post(`answers/${pseudonym}/open`, { named })).card));
  else moveOn();
}

function send(entry) {
  saving = saving.then(async () => {
    if (!outbox.has(entry)) return;
    try {
      const { version } = await post(`answers/${entry.pseudonym}/mark`, entry.body);
      outbox.remove(entry);
      keep("undo", [...(kept("undo") ?? []), { pseudonym: entry.pseudonym, version, time: entry.time }].slice(-100));
      say(`Saved ${entry.summary} for ${entry.pseudonym.slice(0, 6)}.`);
    } catch (error) {
      if (outbox.has(entry)) outbox.put({ ...entry, error: error.message, mayPass: error.mayPass });
      say("");
      if (error.isRubric && !staysPut && card?.rubric === entry.body.rubric) open(card.pseudonym);
    }
    showUnsaved();
  });
}

function showUnsaved() {
  const failed = outbox.entries(part).filter((entry) => entry.error);
  if (!byId("end").hidden) showEnd();
  if (byId("unsaved").shown === JSON.stringify(failed)) return; // or a screen reader would say it all again
  byId("unsaved").shown = JSON.stringify(failed);
  byId("unsaved").replaceChildren(...failed.map((entry) => {
    const actions = entry.mayPass ? { "Try again": retry } : { "Open it": () => open(entry.pseudonym) };
    actions["Discard mine"] = () => discard(entry);
    return notice(`Your ${entry.summary} for ${entry.pseudonym.slice(0, 6)} is not saved. ${entry.error}`, actions);
  }));
}

function discard(entry) {
  outbox.remove(entry);
  showUnsaved();
  if (card?.pseudonym === entry.pseudonym) open(entry.pseudonym);
}

function retry() {
  for (const entry of outbox.entries(part)) if (entry.mayPass || !entry.error) send(entry);
  return saving;
}

/** Take back this tab's last mark, or else the last change of the answer on the screen. */
async function undo(shown = null) {
  await saving;
  const [marks, failed] = [kept("undo") ?? [], outbox.entries(part).at(-1)];
  if (!shown && failed && failed.time > (marks.at(-1)?.time ?? 0)) {
    outbox.remove(failed);
    showUnsaved();
    say("Your last mark was never saved.");
    return open(failed.pseudonym, {}, failed.body);
  }
  const last = shown ?? marks.at(-1);
  if (!last) return say("There is nothing to undo.");
  try {
    await post(`answers/${last.pseudonym}/undo`, { version: last.version });
    say(`Undid the last change of ${last.pseudonym.slice(0, 6)}.`);
    keep("undo", marks.filter((each) => each.pseudonym !== last.pseudonym || each.version !== last.version));
    keep(last.pseudonym, null);
    await open(last.pseudonym);
  } catch (error) {
    if (!error.mayPass) keep("undo", marks.filter((each) => each !== last));
    byId("trouble").replaceChildren(notice(`Nothing was undone. ${error.message}`, { "Open it": () => open(last.pseudonym) }));
  }
}

// Claims

/** Only a marker who is at work keeps their answers. One who comes back is told what has gone to others. */
async function renew() {
  if (Date.now() - renewed < RENEW_SECONDS * 1000) return;
  renewed = Date.now();
  const held = [card, ahead?.card].filter((each) => each?.is_waiting).map((each) => each.pseudonym);
  const { lost } = await post("claims", { keep: [...held, ...unsaved()] }).catch(() => ({ lost: {} }));
  if (lost[ahead?.card?.pseudonym]) ahead = null;
  if (card?.is_waiting && lost[card.pseudonym]) showTaken(lost[card.pseudonym]);
}

const actions = {
  save: () => form && save(),
  clear: () => save(true),
  skip: () => form && skip(),
  undo: () => undo(),
  revert: () => undo(card),
  all: () => form.all(),
  again: () => change(fetchNext),
};
root.addEventListener("click", (event) => {
  isEditingRubric = Boolean(event.target.closest("#edit-rubric"));
  const button = event.target.closest("button[data-do]");
  button?.blur(); // so that Enter saves
  actions[button?.dataset.do]?.();
});
listenToKeys(() => form, actions);
for (const kind of ["keydown", "pointermove", "pointerdown", "focus"]) addEventListener(kind, renew, true);
addEventListener("pagehide", () => release([ahead?.card, form?.isChanged || isEditingRubric ? null : card], { keepalive: true }));
addEventListener("pageshow", (event) => event.persisted && location.reload());
(function keepTrying() {
  retry().then(() => setTimeout(keepTrying, RETRY_SECONDS * 1000));
})();

showUnsaved();
const first = address.searchParams.get("answer");
if (first) saving.then(() => open(first));
else change(fetchNext);
