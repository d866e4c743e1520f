// The overview says which parts have marks that this browser could not save.
import { Outbox, notice } from "./outbox.js";

const place = document.getElementById("unsaved");
const entries = new Outbox(place).entries();
for (const [part, title] of new Map(entries.map((entry) => [entry.part, entry.title]))) {
  const count = entries.filter((entry) => entry.part === part).length;
  const words = `${count === 1 ? "One of your marks" : `${count} of your marks`} for ${title} ${count === 1 ? "is" : "are"} not saved. `;
  place.append(notice(words, { "Open the part": () => location.assign(part) }));
}
