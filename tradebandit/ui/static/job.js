// Follow a running job, and go on when it ends.
{
  const job = document.querySelector("[data-state]"), bar = job.querySelector("progress");
  const show = (part, text) => (job.querySelector(`[data-${part}]`).textContent = text);
  const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

  async function follow() {
    const state = await fetch(job.dataset.state).then((reply) => reply.json()).catch(() => null);
    if (!state) return show("stage", "The dashboard has stopped, and this job with it.");
    if (!state.running) return location.replace(location.href);
    const known = state.done > 0 && state.done < 1;
    if (known) bar.value = state.done;
    else bar.removeAttribute("value");
    show("stage", job.ariaBusy ? "Cancelling" : known ? `${state.stage}: ${Math.floor(100 * state.done)}%` : state.stage);
    show("time", clock(state.seconds));
    show("log", state.log);
    setTimeout(follow, 300);
  }

  // Without leaving the page, so that its one way on is the one above.
  job.onsubmit = (event) => {
    event.preventDefault();
    fetch(job.action, { method: "POST" });
  };
  follow();
}
