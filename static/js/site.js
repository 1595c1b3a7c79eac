// Small behaviours of the server-rendered pages.

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  field.select();
  if (!navigator.clipboard) return; // Plain HTTP has none, but the text is now selected.
  await navigator.clipboard.writeText(field.value);
  button.textContent = "Copied";
});

// A page that polls would otherwise go on showing progress that is no longer true.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  document.getElementById("offline").hidden = detail.xhr.status !== 0 || !detail.elt.dataset.polls;
});
