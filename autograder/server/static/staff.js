// While the page says that work is under way, its live parts are fetched again. Forms are left as they are.
async function refresh() {
  if (!document.querySelector("[data-busy]")) return;
  try {
    const response = await fetch(location.href);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) return location.reload();
    for (const part of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(part.id);
      if (next && next.innerHTML !== part.innerHTML) part.replaceChildren(...next.childNodes);
    }
  } catch {
    for (const note of document.querySelectorAll("[data-busy]")) {
      note.textContent = "The server cannot be reached. This page keeps trying.";
    }
  }
  setTimeout(refresh, 1000);
}
setTimeout(refresh, 400);

// A second click would be refused as stale, and would hide the outcome of the first.
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = "true";
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});
