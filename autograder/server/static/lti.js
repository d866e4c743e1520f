// Follow a sync that is under way. At its end, show the outcome, unless that would lose what has been typed.
const activity = document.getElementById("activity");

async function follow() {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const now = page.getElementById("activity");
  if (now) {
    activity.textContent = now.textContent;
    setTimeout(follow, 1000);
  } else if ([...document.querySelectorAll("input[type=text]")].some((input) => input.value)) {
    activity.textContent = "The sync has ended. Reload the page to see how it went.";
  } else {
    location.reload();
  }
}

if (activity) setTimeout(follow, 500);
