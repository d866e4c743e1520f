// The server cuts off a file that is too large, which a browser shows only as a broken connection.
const form = document.querySelector("form.upload");
form?.addEventListener("submit", (event) => {
  const refusal = document.getElementById("refusal");
  refusal.hidden = form.elements.file.files[0].size <= Number(form.dataset.limit);
  if (!refusal.hidden) {
    refusal.textContent = form.dataset.tooLarge;
    event.preventDefault();
  }
});
