// What every page of the dashboard does.
{
  // The cookie holds the token from now on, so it need not stay in the address or the history.
  const address = new URL(location);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
  }

  for (const button of document.querySelectorAll("[data-copy]")) {
    button.onclick = async () => {
      getSelection().selectAllChildren(button.previousElementSibling);
      const copied = await navigator.clipboard.writeText(button.previousElementSibling.textContent).then(() => true, () => false);
      button.textContent = copied ? "Copied" : "Selected";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    };
  }

  // Cron moves the accounts on while their page lies open.
  if (document.querySelector("[data-refresh]")) {
    const refresh = () => !document.hidden && performance.now() > 300_000 && location.replace(location.pathname);
    document.addEventListener("visibilitychange", refresh);
    setInterval(refresh, 60_000);
  }

  // A double click must not start a job twice.
  addEventListener("submit", (event) => {
    if (event.target.method !== "post") return;
    if (event.target.ariaBusy) event.preventDefault();
    event.target.ariaBusy = "true";
  });
  addEventListener("pageshow", () => document.querySelectorAll("form").forEach((form) => (form.ariaBusy = null)));
}

// Runs `work` once the calls have paused, and gives it a test of whether it is still the latest.
function settled(milliseconds, work) {
  let timer, latest = 0;
  return () => {
    const turn = ++latest;
    clearTimeout(timer);
    timer = setTimeout(() => work(() => turn === latest), milliseconds);
  };
}
