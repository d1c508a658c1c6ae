// The buttons beside a chart. They are the page's own, so they cover nothing and take the keyboard's focus.
const TOUCH = matchMedia("(pointer: coarse)").matches;
const FRAME_MILLISECONDS = 160;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const control = (textContent, onclick) => element("button", { type: "button", textContent, onclick });
const painted = () => new Promise((resume) => setTimeout(resume));

function toggle(label, title, on, change) {
  const button = control(label, () => {
    button.setAttribute("aria-pressed", (on = !on));
    change(on);
  });
  button.setAttribute("aria-pressed", on);
  return Object.assign(button, { title });
}

function logButton(chart) {
  const text = chart.layout.yaxis.title?.text ?? "";
  return toggle("Log", "Logarithmic scale", true, async (on) => {
    await Plotly.relayout(chart, {
      "yaxis.type": on ? "log" : "linear",
      "yaxis.tickvals": null,
      "yaxis.title.text": on ? text : text.replace(", log scale", ""),
    });
    if (chart.span) await follow(chart);
  });
}

function player(chart, frames, unit) {
  const last = frames.length - 1, label = element("output");
  const slider = element("input", { type: "range", max: last, value: last, ariaLabel: unit.trim() });
  const name = () => (label.value = slider.ariaValueText = unit + frames[slider.value].name);
  const draw = () => {
    name();
    const timing = { mode: "immediate", frame: { duration: 0 }, transition: { duration: 0 } };
    return Plotly.animate(chart, { data: frames[slider.value].data }, timing).catch(() => {}); // overtaken
  };
  const button = control("Play", () => (chart.playing ? stop() : play()));
  const stop = () => {
    clearInterval(chart.playing);
    chart.playing = null;
    button.textContent = "Play";
  };
  const play = () => {
    if (slider.valueAsNumber === last) slider.value = 0;
    button.textContent = "Pause";
    draw();
    chart.playing = setInterval(() => {
      slider.stepUp();
      if (slider.valueAsNumber === last) stop();
      draw();
    }, FRAME_MILLISECONDS);
  };
  slider.oninput = () => (stop(), draw());
  name();
  return [button, slider, label];
}

function addControls(chart, frames, unit) {
  const buttons = [...(frames ? player(chart, frames, unit) : []), ...(chart.span ? periodButtons(chart) : [])];
  if (chart.layout.yaxis.type === "log") buttons.push(logButton(chart));
  chart.tools.replaceChildren(...buttons);
  const article = chart.closest("article"), filename = article.querySelector("h3").textContent;
  const corner = TOUCH
    ? toggle("Zoom", "Drag to zoom, in place of scrolling", false, (on) => Plotly.relayout(chart, { dragmode: on && "zoom" }))
    : control("Save PNG", () => Plotly.downloadImage(chart, { filename, format: "png", scale: 2 }));
  article.querySelector(".corner").replaceChildren(corner);
}
