// The dates in view, which all the page's charts over time share.
const DAY = 86_400_000;
const PERIODS = { "1D": 1, "1W": 7, "1M": 31, "6M": 183, "1Y": 365, "5Y": 1826 };
let period; // [from, to] in milliseconds; null for all; undefined while each chart keeps its first view

// Times go to plotly as text, because it would move milliseconds into the reader's time zone.
const timeText = (time) => new Date(time).toISOString().replace("T", " ").slice(0, -1);
const timeOf = (text) => Date.parse(`${text.replace(" ", "T")}${text.length > 10 ? "Z" : ""}`);
const datesOf = (chart) => (period === undefined ? chart.firstView : period);

function wholeSpan(data) {
  let first = "9", last = "0";
  for (const trace of data) {
    for (const time of trace.x ?? []) {
      if (time < first) first = time;
      if (time > last) last = time;
    }
  }
  return first < last ? [timeOf(first), timeOf(last)] : null;
}

// The values that a trace draws between two times, with both ends of a line that crosses an edge.
function* valuesInView(trace, from, to) {
  const { x } = trace, joined = trace.type === "scatter" && trace.mode !== "markers";
  for (let at = 0; at < x.length; at++) {
    const crosses = (other) => joined && other !== undefined && (x[at] < from ? other > from : other < to);
    if ((x[at] >= from && x[at] <= to) || crosses(x[at - 1]) || crosses(x[at + 1])) {
      yield* trace.type === "candlestick" ? [trace.low[at], trace.high[at]] : [trace.y[at]];
    }
  }
  if (trace.fill === "tozeroy" || trace.type === "bar") yield 0;
}

// The range in which the picture fills the height, or null if nothing is in view.
function heightRange(data, axis, from, to) {
  const log = axis.type === "log", floor = axis.autorangeoptions?.clipmin ?? (log ? 0 : -Infinity);
  let low = Infinity, high = -Infinity;
  for (const trace of data.filter((trace) => !trace.yaxis && trace.visible !== "legendonly")) {
    for (const value of valuesInView(trace, from, to)) {
      if (value > floor) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  if (low > high) return null;
  if (log) [low, high] = [Math.log10(low), Math.log10(high)];
  const room = (high - low) * 0.06 || 0.01;
  return [low - room, high + room];
}

// Left to itself, plotly labels every digit of a log scale, and 700, 800 and 900 run into each other.
function logTicks([low, high]) {
  const span = high - low, ticks = [];
  if (span < 0.6) return null;
  const digits = span < 1.5 ? [1, 1.5, 2, 3, 5, 7] : span < 3.2 ? [1, 2, 5] : span < 5 ? [1, 3] : [1];
  for (let power = Math.floor(low); power <= high; power += Math.ceil(span / 10)) {
    ticks.push(...digits.map((digit) => digit * 10 ** power));
  }
  return ticks;
}

// What brings a chart's axes to the dates in view. An axis that came with a range of its own keeps it.
function axesFor(chart, { data, layout }) {
  const range = (datesOf(chart) ?? chart.span).map(timeText);
  const change = { "xaxis.range": range, "xaxis.autorange": false };
  const height = !chart.keepsHeight && heightRange(data, layout.yaxis, ...range);
  if (!height) return change;
  const ticks = layout.yaxis.type === "log" ? logTicks(height) : null;
  return { ...change, "yaxis.range": height, "yaxis.autorange": false, "yaxis.tickvals": ticks };
}

function markPeriod(chart) {
  const dates = datesOf(chart), days = dates ? (dates[1] - dates[0]) / DAY : 0;
  for (const button of chart.tools.querySelectorAll("[data-days]")) {
    button.setAttribute("aria-pressed", Math.abs(days - button.dataset.days) < 1e-6);
  }
  for (const button of chart.tools.querySelectorAll(".step")) button.disabled = !dates;
}

function follow(chart) {
  markPeriod(chart);
  return Plotly.relayout(chart, axesFor(chart, chart));
}

async function setPeriod(dates, first) {
  period = dates;
  const others = [...document.querySelectorAll(".chart")].filter((chart) => chart.span && chart.layout && chart !== first);
  for (const chart of [first, ...others]) {
    if (period !== dates) return; // a later choice has taken over
    await follow(chart);
    await painted();
  }
}

function periodButtons(chart) {
  const [start, end] = chart.span, shown = () => chart.layout.xaxis.range.map(timeOf);
  const ending = (last, length) => {
    const to = Math.max(start + length, Math.min(end, last));
    return setPeriod([to - length, to], chart);
  };
  const step = (label, name, way) => {
    const move = () => {
      const [from, to] = shown();
      ending(to + way * (to - from), to - from);
    };
    return Object.assign(control(label, move), { className: "step", ariaLabel: name, title: name });
  };
  const lengths = Object.entries(PERIODS).filter(([, days]) => days * DAY < end - start && days * DAY >= 4 * chart.pace);
  const buttons = [...lengths.slice(-4), ["All", 0]].map(([label, days]) => {
    const button = control(label, () => (days ? ending(shown()[1], days * DAY) : setPeriod(null, chart)));
    button.dataset.days = days;
    return button;
  });
  return [step("‹", "Earlier", -1), ...buttons, step("›", "Later", 1)];
}

// Before a chart is drawn: a drag then picks dates alone, and the height follows them.
function prepareOverTime(chart, { data, layout }) {
  chart.span = layout.xaxis?.type === "date" ? wholeSpan(data) : null;
  if (!chart.span) return;
  const pace = (chart.span[1] - chart.span[0]) / Math.max(...data.map((trace) => trace.x?.length ?? 0));
  const needsRoom = data.some((trace) => trace.type !== "scatter") || data.every((trace) => trace.mode === "markers");
  if (needsRoom) chart.span = [chart.span[0] - pace, chart.span[1] + pace];
  Object.assign(chart, { pace, firstView: layout.xaxis.range?.map(timeOf), keepsHeight: layout.yaxis.fixedrange });
  layout.yaxis.fixedrange = true;
  for (const [key, value] of Object.entries(axesFor(chart, { data, layout }))) {
    const [axis, name] = key.split(".");
    layout[axis][name] = value;
  }
}

function linkOverTime(chart) {
  markPeriod(chart);
  chart.on("plotly_relayout", (change) => {
    const dragged = Object.keys(change).some((key) => key.startsWith("xaxis.range["));
    if (dragged) setPeriod(chart.layout.xaxis.range.map(timeOf), chart);
  });
  chart.on("plotly_doubleclick", () => setPeriod(null, chart));
  chart.on("plotly_restyle", () => follow(chart));
}
