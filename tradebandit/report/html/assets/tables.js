// Headings stay in sight: under the page's menu, or in the table's own frame if it has to scroll.
function fitTables() {
  for (const frame of document.querySelectorAll(".scroll")) {
    const long = frame.querySelector("tr:nth-child(41), .sortable tr:nth-child(21)");
    frame.classList.toggle("whole", !long && frame.firstElementChild.offsetWidth <= frame.offsetWidth);
  }
}

// A cell that starts with a figure, such as "-1,204.5%" or "12 days", sorts by it. A date sorts as text.
function sortKey(cell) {
  const text = cell.textContent, figure = /^([+-]?[\d,]*\.?\d+(?:e[+-]?\d+)?)(?:%?$|%? (\w+))/.exec(text);
  if (!figure) return text === "n/a" || text === "" ? null : text;
  const days = { hours: 1 / 24, minute: 1 / 1440, minutes: 1 / 1440 }[figure[2]] ?? 1;
  return Number(figure[1].replaceAll(",", "")) * days;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0], falling = heading.ariaSort !== "descending";
  for (const other of heading.parentElement.children) other.ariaSort = null;
  heading.ariaSort = falling ? "descending" : "ascending";
  const rows = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
  const order = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(b));
  rows.sort(([a], [b]) => (a === null) - (b === null) || (falling ? order(b, a) : order(a, b)));
  body.append(...rows.map(([, row]) => row));
}

function startTables() {
  for (const heading of document.querySelectorAll("table.sortable thead th")) {
    if (heading.textContent) heading.replaceChildren(control(heading.textContent, () => sortBy(heading)));
  }
  fitTables();
}
