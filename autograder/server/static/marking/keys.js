// The keys of the marking page. While the marker is typing a comment, they are only letters.

export function listenToKeys(currentForm, actions) {
  addEventListener("keydown", (event) => {
    const action = event.isComposing || event.altKey ? null : actionFor(event, currentForm(), actions);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action(); // a key that is held down must not run through the queue
  });
}

function actionFor(event, form, actions) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey) return key === "Enter" ? actions.save : null;
  if (key === "Escape") return () => target.blur?.();
  if (target === form?.comment) return null;
  if (key === "Enter") return target.closest?.("a, button, summary") ? null : actions.save;
  const letter = key.toLowerCase();
  const anywhere = { s: actions.skip, u: actions.undo, e: () => document.getElementById("edit-rubric")?.click() };
  if (!form || form.isLocked || anywhere[letter]) return anywhere[letter];
  // On some keyboards a digit needs Shift, and on others Shift gives a sign.
  const isDigit = /^\d$/.test(key);
  const number = isDigit ? key : event.code.match(/^Digit(\d)$/)?.[1];
  if (number && event.shiftKey && !isDigit) return () => form.toggleComment(form.offered[number - 1]);
  if (number) return target === form.points ? null : () => form.digit(Number(number));
  return { a: actions.all, c: () => form.comment.focus(), p: () => (form.points.focus(), form.points.select()) }[letter];
}
