// Reloads the receipt when there is more to show. It asks less often as time goes by.
const waiting = document.getElementById("waiting");

async function look(pause) {
  try {
    const response = await fetch(location.href, { headers: { Accept: "application/json" } });
    if (response.ok && (await response.json()).state !== waiting.dataset.state) return location.reload();
  } catch {
    // The server may be restarting. It takes the work up again when it is back.
  }
  setTimeout(look, pause, Math.min(1.15 * pause, 15000));
}

if (waiting) setTimeout(look, 250, 250);
