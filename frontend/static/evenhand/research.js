// Copy buttons, and the monitor's refresh. The pages work without either.

if (navigator.clipboard) {
  for (const button of document.querySelectorAll("[data-copy]")) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(button.previousElementSibling.textContent);
      button.textContent = "Copied";
    });
  }
}

async function refresh() {
  const live = document.querySelector("[data-live]");
  if (document.hidden || live.querySelector("details[open], :focus-visible")) return;
  const reply = await fetch(location.href).catch(() => null);
  if (!reply?.ok) return;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const fresh = page.querySelector("[data-live]");
  if (fresh) live.replaceWith(fresh);
}

if (document.querySelector("[data-live]")) setInterval(refresh, 15000);
