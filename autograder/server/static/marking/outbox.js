// Marks that the server has not yet accepted. Each is stored before it is sent, so a reload loses none.

export class Outbox {
  /** `element` names the assignment and the marker. */
  constructor(element) {
    this.prefix = `uat-unsaved ${element.dataset.marker} ${element.dataset.assignment} `;
  }

  /** Those of one part, by its address, or else of all. */
  entries(part) {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    const all = keys.map((key) => JSON.parse(localStorage.getItem(key)));
    return all.filter((entry) => !part || entry.part === part).sort((a, b) => a.time - b.time);
  }

  get(part, pseudonym) {
    return JSON.parse(localStorage.getItem(this.key({ part, pseudonym })));
  }

  /** Whether this very entry is still to be sent, and has been neither replaced nor discarded. */
  has(entry) {
    return this.get(entry.part, entry.pseudonym)?.time === entry.time;
  }

  put(entry) {
    localStorage.setItem(this.key(entry), JSON.stringify(entry));
  }

  remove(entry) {
    if (this.has(entry)) localStorage.removeItem(this.key(entry));
  }

  key({ part, pseudonym }) {
    return `${this.prefix}${part} ${pseudonym}`;
  }
}

/** A red note. Its words are always text, and each action is a button. */
export function notice(words, actions = {}) {
  const note = Object.assign(document.createElement("div"), { className: "alert" });
  note.append(Object.assign(document.createElement("span"), { textContent: words }));
  for (const [textContent, onclick] of Object.entries(actions)) {
    note.append(Object.assign(document.createElement("button"), { className: "plain", textContent, onclick }));
  }
  return note;
}
