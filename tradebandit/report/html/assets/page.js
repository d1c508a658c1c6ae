// Draws FIGURES, which has one entry for each tab's button, in the page's order. Their arrays are in ARRAYS.
const unpacked = new Map();

function decode({ dtype, bdata }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return dtype === "time" ? Array.from(new Float64Array(bytes.buffer), timeText) : new Float32Array(bytes.buffer);
}

function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(unpack);
  if (value.packed === undefined) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpack(item)]));
  }
  if (!unpacked.has(value.packed)) unpacked.set(value.packed, decode(ARRAYS[value.packed]));
  return unpacked.get(value.packed);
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
  for (const other of button.parentElement.children) other.setAttribute("aria-pressed", other === button);
  const chart = button.closest("article").querySelector(".chart");
  // plotly's own play button and slider are for notebooks: the page has controls of its own.
  const { data, layout: { updatemenus, sliders, ...layout }, frames } = unpack(button.figure);
  chart.dataset.height = layout.height;
  layout.width = chart.clientWidth;
  if (TOUCH) layout.dragmode = false; // or a finger could not scroll past the chart
  clearInterval(chart.playing);
  chart.playing = null;
  Plotly.purge(chart);
  prepareOverTime(chart, { data, layout });
  const config = { displayModeBar: false, showTips: false, doubleClick: chart.span ? false : "reset" };
  await Plotly.newPlot(chart, { data, layout, config });
  addControls(chart, frames, sliders?.[0].currentvalue.prefix);
  if (chart.span) linkOverTime(chart);
  await fit(chart);
}

async function start() {
  document.querySelectorAll("section > h2").forEach((heading, index) => {
    heading.id = `section-${index + 1}`;
    document.querySelector("nav")?.append(element("a", { href: `#${heading.id}`, textContent: heading.textContent }));
  });
  startTables();
  document.querySelectorAll(".tabs button").forEach((button, index) => {
    button.figure = FIGURES[index];
    button.onclick = () => show(button);
  });
  const firsts = document.querySelectorAll(".tabs button:first-child");
  for (const button of firsts) {
    const tabs = button.parentElement, bar = element("div", { className: "bar" });
    const chart = element("div", { className: "chart", tools: element("div", { className: "tools" }) });
    chart.style.minHeight = `${button.figure.layout.height}px`;
    tabs.replaceWith(bar, chart);
    bar.append(tabs, chart.tools, element("div", { className: "tools corner" }));
  }
  for (const button of firsts) {
    await show(button);
    await painted();
  }
  document.body.dataset.drawn = "all";
}

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => {
    fitTables();
    document.querySelectorAll(".chart.js-plotly-plot").forEach(fit);
  }, 150);
});
addEventListener("beforeprint", () => {
  const width = document.body.clientWidth, style = document.documentElement.style;
  style.setProperty("--screen", `${width}px`);
  style.setProperty("--to-paper", Math.min(1, 710 / width));
  style.setProperty("--half", matchMedia("(max-width: 820px)").matches ? "1 / -1" : "auto");
});
start();
