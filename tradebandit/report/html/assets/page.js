// Draws FIGURES, which has one entry for each tab's button, in the page's order.
const CONFIG = {
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
};
const TOUCH = matchMedia("(pointer: coarse)").matches;

function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(unpack);
  if (value.bdata === undefined) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpack(item)]));
  }
  const text = atob(value.bdata);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  if (value.dtype === "f4") return new Float32Array(bytes.buffer);
  // As text, because plotly would move milliseconds into the reader's time zone.
  return Array.from(new Float64Array(bytes.buffer), (time) => new Date(time).toISOString().replace("T", " ").slice(0, -1));
}

// Candles fill the height, whatever dates are in view.
function followCandles(chart) {
  const candles = chart.data.find((trace) => trace.type === "candlestick");
  if (!candles) return;
  chart.on("plotly_relayout", (change) => {
    if (!Object.keys(change).some((key) => key.startsWith("xaxis"))) return;
    const [from, to] = chart.layout.xaxis.range;
    const shown = (_, index) => candles.x[index] >= from && candles.x[index] <= to;
    const low = Math.min(...candles.low.filter(shown)), high = Math.max(...candles.high.filter(shown));
    const room = (high - low) * 0.08;
    if (room > 0) Plotly.relayout(chart, { "yaxis.range": [low - room, high + room] });
  });
}

// A legend that wraps makes the chart taller, not its picture smaller.
async function fit(chart) {
  if (chart.clientWidth < 100 || !chart.layout) return;
  if (chart.layout.width !== chart.clientWidth) await Plotly.relayout(chart, { width: chart.clientWidth });
  const legend = chart.querySelector(".legend .bg")?.getBBox().height ?? 0;
  const height = Number(chart.dataset.height) + (legend > 40 ? Math.round(legend) - 29 : 0);
  if (height !== chart.layout.height) await Plotly.relayout(chart, { height });
}

async function show(button) {
  const tabs = button.parentElement;
  for (const other of tabs.children) other.setAttribute("aria-pressed", other === button);
  const chart = tabs.nextElementSibling;
  const { data, layout, frames } = unpack(button.figure);
  chart.dataset.height = layout.height;
  layout.width = chart.clientWidth;
  if (TOUCH) layout.dragmode = false; // or a finger could not scroll past the chart
  Plotly.purge(chart);
  await Plotly.newPlot(chart, { data, layout, frames, config: CONFIG });
  followCandles(chart);
  await fit(chart);
}

async function start() {
  document.querySelectorAll("h2").forEach((heading, index) => {
    heading.id = `section-${index + 1}`;
    const link = Object.assign(document.createElement("a"), { href: `#${heading.id}`, textContent: heading.textContent });
    document.querySelector("nav").append(link);
  });
  document.querySelectorAll(".tabs button").forEach((button, index) => {
    button.figure = FIGURES[index];
    button.onclick = () => show(button);
  });
  const firsts = document.querySelectorAll(".tabs button:first-child");
  for (const button of firsts) {
    const chart = Object.assign(document.createElement("div"), { className: "chart" });
    chart.style.minHeight = `${button.figure.layout.height}px`;
    button.parentElement.after(chart);
  }
  for (const button of firsts) {
    await show(button);
    await new Promise((resume) => setTimeout(resume)); // let the browser paint
  }
  document.body.dataset.drawn = "all";
}

// plotly reports a paused animation as a promise that was rejected for no reason.
addEventListener("unhandledrejection", (event) => event.reason === undefined && event.preventDefault());
let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => document.querySelectorAll(".chart.js-plotly-plot").forEach(fit), 150);
});
addEventListener("beforeprint", () => {
  const width = document.body.clientWidth, style = document.documentElement.style;
  style.setProperty("--screen", `${width}px`);
  style.setProperty("--to-paper", Math.min(1, 710 / width));
  style.setProperty("--half", matchMedia("(max-width: 820px)").matches ? "1 / -1" : "auto");
});
start();
