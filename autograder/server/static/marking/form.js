// The form beside one answer. Its entry is {items, points, comment}: `items` is null until the marker has
// chosen some or "None of these", and `points` is empty unless they were typed.

const shown = (points) => String(Math.round(points * 100) / 100);

export class MarkForm {
  constructor(element, card, entry, onChange) {
    Object.assign(this, { card, onChange });
    this.boxes = [...element.querySelectorAll(".items input[data-points]")];
    this.fields = element.querySelector(".marks fieldset");
    for (const id of ["none", "points", "comment", "comments", "prompt"]) this[id] = element.querySelector(`#${id}`);
    this.offered = [];
    for (const box of this.boxes) box.onchange = () => this.choose(this.ticked().length ? this.ticked() : null);
    if (this.none) this.none.onchange = () => this.choose(this.none.checked ? [] : null);
    this.points.oninput = () => {
      this.typed = this.points.value.trim();
      this.changed();
    };
    this.comment.oninput = () => this.changed();
    this.comment.value = entry.comment;
    const known = entry.items?.filter((id) => this.boxes.some((box) => Number(box.value) === id));
    // Items that have all been removed must not turn into "None of these".
    this.show(this.none && (known?.length || entry.items?.length === 0) ? known : null, entry.points);
  }

  get entry() {
    return { items: this.items, points: this.typed, comment: this.comment.value.trim() };
  }

  get isChanged() {
    const { items, points, comment } = this.card.given;
    return JSON.stringify(this.entry) !== JSON.stringify({ items, points, comment: comment.trim() });
  }

  get hasMark() {
    return this.items !== null || this.typed !== "";
  }

  get isLocked() {
    return this.fields.disabled;
  }

  get summary() {
    return this.hasMark ? `${this.points.value.trim()} / ${shown(this.card.points)}` : "no hand mark";
  }

  /** Why the entry cannot be sent, or "". The server checks it again. */
  get fault() {
    if (this.typed && !/^\+?(\d+[.,]?\d*|[.,]\d+)$/.test(this.typed)) return "Type a number that is 0 or more.";
    const most = Math.max(this.card.points, Number(shown(this.card.points)));
    if (Number(this.typed.replace(",", ".")) > most) return `This is worth only ${shown(most)}.`;
    if (this.points.value.trim()) return "";
    if (this.hasMark) return "Type the points, or choose the items again.";
    if (this.card.has_hand_mark) return "Give a mark, or take the hand mark away with the link below.";
    if (this.isChanged && !this.card.is_waiting) return ""; // a comment on an automatic mark
    return this.none ? "Choose items, or press 0 if none applies. S skips it." : "Type the points. S skips it.";
  }

  ticked() {
    return this.boxes.filter((box) => box.checked).map((box) => Number(box.value));
  }

  show(items, typed) {
    Object.assign(this, { items, typed });
    for (const box of this.boxes) box.checked = Boolean(items?.includes(Number(box.value)));
    if (this.none) this.none.checked = items?.length === 0;
    const sum = this.boxes.reduce((total, box) => total + (box.checked ? Number(box.dataset.points) : 0), 0);
    this.points.value = typed || (items ? shown(Math.min(Math.max(sum, 0), this.card.points)) : "");
  }

  choose(items, typed = "") {
    this.show(items, typed);
    this.changed();
  }

  changed() {
    this.prompt.textContent = "";
    this.offer(this.offered);
    this.onChange();
  }

  /** A number key toggles that item. Where there are no items, it starts the points. */
  digit(number) {
    if (this.none) return (number ? this.boxes[number - 1] : this.none)?.click();
    this.choose(null, String(number));
    this.points.focus();
  }

  all() {
    const earning = this.boxes.filter((box) => Number(box.dataset.points) > 0);
    const sum = earning.reduce((total, box) => total + Number(box.dataset.points), 0);
    const isEnough = sum > this.card.points - 1e-6;
    this.choose(earning.length ? earning.map((box) => Number(box.value)) : null, isEnough ? "" : shown(this.card.points));
  }

  /** List the comments to use again. A line that is being typed narrows the list. */
  offer(comments) {
    this.offered = comments;
    const line = this.comment.value.split("\n").at(-1).trim().toLowerCase();
    const matches = comments.filter((text) => text.toLowerCase().includes(line));
    const isSearch = line && matches.length && !matches.some((text) => this.has(text));
    const focused = this.comments.contains(document.activeElement) && document.activeElement.title;
    const listed = isSearch ? matches : comments;
    this.comments.replaceChildren(...listed.map((text) => this.commentButton(text, comments.indexOf(text), isSearch)));
    [...this.comments.querySelectorAll("button")].find((button) => button.title === focused)?.focus();
  }

  commentButton(text, index, replacesLine) {
    const button = Object.assign(document.createElement("button"), { title: text });
    if (index < 9) button.append(Object.assign(document.createElement("kbd"), { textContent: `⇧${index + 1}` }));
    button.append(text);
    button.setAttribute("aria-pressed", this.has(text));
    button.onclick = () => {
      if (replacesLine) this.comment.value = this.comment.value.replace(/.*$/, "");
      button.blur(); // so that Enter saves
      this.toggleComment(text);
    };
    const item = document.createElement("li");
    item.append(button);
    return item;
  }

  has(text) {
    return `\n${this.comment.value.trim()}\n`.includes(`\n${text}\n`);
  }

  toggleComment(text) {
    if (text === undefined) return;
    const lines = `\n${this.comment.value.trim()}\n`;
    this.comment.value = (this.has(text) ? lines.replace(`\n${text}\n`, "\n") : lines + text).trim();
    this.changed();
  }
}
