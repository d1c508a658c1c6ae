// Searching, selecting, renaming and deleting runs.
{
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const selected = new Map(); // titles by name, kept through searches
  const bar = document.querySelector(".selection"), search = document.querySelector("[data-search]");

  function carry(form, runs) {
    form.querySelector("[data-runs]").replaceChildren(...[...runs.keys()].map((value) => make("input", { type: "hidden", name: "run", value })));
  }

  function ask(dialog, runs) {
    const form = dialog.querySelector("form"), { back, title } = form.elements;
    carry(form, runs);
    if (back) back.value = location.pathname + location.search;
    if (title) [title.value] = runs.values();
    const listed = [...runs].map(([name, text]) => make("li", { textContent: text === name ? name : `${text} (${name})` }));
    dialog.querySelector("[data-titles]")?.replaceChildren(...listed);
    dialog.showModal();
    title?.select();
  }

  function showSelection() {
    for (const row of document.querySelectorAll("tr[data-run]")) row.querySelector("input").checked = selected.has(row.dataset.run);
    const comparable = selected.size >= 2 && selected.size <= Number(bar.dataset.most);
    carry(bar, selected);
    bar.hidden = !selected.size;
    bar.querySelector("[data-compare]").disabled = !comparable;
    bar.querySelector("[data-choose]").disabled = selected.size < 2;
    bar.querySelector("[data-count]").textContent = `${selected.size} selected${comparable ? "" : `; compare 2 to ${bar.dataset.most}`}`;
  }

  addEventListener("click", ({ target }) => {
    const run = target.closest("[data-run]")?.dataset;
    if (target.dataset.dialog) ask(document.getElementById(target.dataset.dialog), run ? new Map([[run.run, run.title]]) : selected);
    if (target.matches("[data-close]")) target.closest("dialog").close();
    if (target.matches(".tick input")) {
      if (target.checked) selected.set(run.run, run.title);
      else selected.delete(run.run);
      showSelection();
    }
  });

  // The report marks the rows of a sweep's cells, and here each gets its button.
  for (const row of document.getElementById("cell") ? document.querySelectorAll("tr[data-key]") : []) {
    const button = make("button", { className: "button", name: "place", value: row.dataset.key, textContent: "Backtest" });
    button.setAttribute("form", "cell");
    Object.assign(row.insertCell(), { className: "do" }).append(button);
  }

  if (search) {
    const find = settled(150, async (isLatest) => {
      const address = `${location.pathname}?${new URLSearchParams(new FormData(search))}`;
      const found = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
      if (!isLatest()) return;
      document.querySelector("[data-results]").replaceWith(found.querySelector("[data-results]") ?? found.querySelector(".empty"));
      history.replaceState(null, "", address);
      showSelection();
    });
    search.oninput = find;
    search.onsubmit = (event) => (event.preventDefault(), find());
    bar.onreset = () => (selected.clear(), showSelection());
    addEventListener("pageshow", showSelection);
  }
}
