// A form of settings: its command line as you type, mistakes beside their fields, picks and uploads.
{
  const form = document.querySelector("form[data-check]");
  const post = (address, body = new URLSearchParams(new FormData(form))) => fetch(address, { method: "POST", body });
  const inputOf = (inside) => inside.closest(".field").querySelector("[name]");
  const items = (input) => input.value.split(",").map((item) => item.trim()).filter(Boolean);
  const holds = (item, pick) => item === pick || item.startsWith(`${pick}:`);
  const edited = new Set(); // a job's own message stays until its field is edited

  function mark(input, message) {
    input.closest(".field").querySelector(".error").textContent = message;
    input.ariaInvalid = message ? "true" : null;
  }

  const check = settled(150, async (isLatest) => {
    const { command, errors } = await (await post(form.dataset.check)).json();
    if (!isLatest()) return;
    form.querySelector("[data-command]").textContent = command;
    for (const input of edited) {
      // Half a value is no mistake yet.
      if (input !== document.activeElement || !errors[input.name]) mark(input, errors[input.name] ?? "");
    }
  });

  const preview = settled(200, async (isLatest) => {
    const markup = await (await post(form.dataset.read)).text();
    if (isLatest()) form.querySelector("[data-preview]").innerHTML = markup;
  });

  function showPicked() {
    for (const button of form.querySelectorAll(".picks button")) {
      button.ariaPressed = items(inputOf(button)).some((item) => holds(item, button.value));
    }
  }

  function change(input, value) {
    input.value = value;
    for (const kind of ["input", "change"]) input.dispatchEvent(new Event(kind, { bubbles: true }));
  }

  function pick(input, value, wanted) {
    const others = input.closest(".list") ? items(input).filter((item) => !holds(item, value)) : [];
    change(input, [...others, ...(wanted ? [value] : [])].join(", "));
  }

  async function upload(chooser) {
    const [file] = chooser.files, input = inputOf(chooser), body = new FormData();
    chooser.value = "";
    edited.delete(input);
    if (file.size > Number(chooser.dataset.most)) return mark(input, chooser.dataset.tooLarge);
    body.append("file", file);
    chooser.parentElement.ariaBusy = "true";
    const failed = () => ({ error: "The upload failed. Is the dashboard still running?" });
    const { path, error } = await post(chooser.dataset.upload, body).then((reply) => reply.json()).catch(failed);
    chooser.parentElement.ariaBusy = null;
    if (error) mark(input, error);
    else pick(input, path, true);
  }

  form.addEventListener("input", ({ target }) => {
    if (target.form !== form || !target.name) return;
    edited.add(target);
    showPicked();
    check();
  });
  form.addEventListener("focusout", ({ target }) => edited.has(target) && check());
  form.addEventListener("change", ({ target }) => {
    if (target.files?.length) upload(target);
    else if (target.closest("[data-reading]")) preview();
  });
  form.addEventListener("click", ({ target }) => {
    if (target.matches(".picks button")) pick(inputOf(target), target.value, target.ariaPressed !== "true");
  });
  const compare = document.querySelector("button[form=compare]");
  const countTicked = () => compare && (compare.disabled = new FormData(compare.form).getAll("run").length < 2);
  form.addEventListener("change", countTicked);
  addEventListener("pageshow", countTicked);
  addEventListener("pageshow", () => (showPicked(), check(), preview()));
  document.querySelector("[aria-invalid]")?.focus();
}
