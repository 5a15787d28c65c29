"use strict";

// The first click on a heading puts the best first, the second the worst.
function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = (a, b) =>
    "order" in a.dataset ? a.dataset.order - b.dataset.order : a.textContent.localeCompare(b.textContent);
  const column = heading.cellIndex;
  const rows = [...table.tBodies[0].rows];
  table.tBodies[0].append(...rows.sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
}

function draw(chart) {
  const spec = (chart.spec ??= JSON.parse(chart.querySelector("script").textContent));
  const off = chart.closest("section").querySelectorAll('.key [aria-pressed="false"]');
  const hidden = new Set([...off].map((button) => button.textContent));
  const symbols = { solid: "circle", dash: "diamond", dot: "square", dashdot: "cross" };
  const traces = spec.traces.map(({ solver, name, x, y, colour, dash, sizes }) => ({
    name, x, y,
    mode: x.length > 1 ? spec.mode : "markers",
    visible: !hidden.has(solver),
    line: { color: colour, dash, shape: "hv", width: 2 },
    marker: { color: colour, symbol: symbols[dash], size: sizes ?? 10, opacity: 1 },
  }));
  // Plotly crowds a log axis of a few decades with minor labels.
  const step = (name) => {
    const values = traces.flatMap((trace) => trace[name]);
    const decades = Math.log10(Math.max(...values) / Math.min(...values));
    return decades > 1.5 ? Math.ceil(decades / 6) : undefined;
  };
  const axis = (name, log) => ({
    title: { text: spec[name], standoff: 6 }, type: log ? "log" : "linear",
    exponentformat: "power", dtick: log ? step(name) : undefined, gridcolor: "#e9ebef", zeroline: false, automargin: true,
  });
  const versions = { ...axis("x", false), type: "category", categoryorder: "array", categoryarray: spec.categories };
  const target = {
    type: "line", xref: "paper", x0: 0, x1: 1, y0: spec.target, y1: spec.target,
    line: { color: "#5a6272", width: 1, dash: "dot" },
    label: { text: "target", textposition: "start", font: { size: 10, color: "#5a6272" } },
  };
  const layout = {
    xaxis: spec.categories ? versions : axis("x", true), yaxis: axis("y", spec.logY),
    shapes: spec.target ? [target] : [], showlegend: false, hovermode: "closest",
    hoverlabel: { namelength: -1 }, margin: { t: 10, r: 10, b: 40, l: 50 },
    font: { family: "system-ui, sans-serif", size: 11 },
  };
  // Reversed, so that the leaders are drawn on top.
  Plotly.react(chart, traces.reverse(), layout, { responsive: true, displayModeBar: false });
}

for (const heading of document.querySelectorAll("th")) heading.onclick = () => sortBy(heading);

for (const button of document.querySelectorAll(".key button")) {
  button.onclick = () => {
    button.ariaPressed = String(button.ariaPressed === "false");
    button.closest("section").querySelectorAll(".chart").forEach(draw);
  };
}

// A chart is drawn when it comes near the window, so that a long report opens at once.
const observer = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    observer.unobserve(target);
    draw(target);
  }
}, { rootMargin: "600px" });
document.querySelectorAll(".chart").forEach((chart) => observer.observe(chart));
addEventListener("beforeprint", () => document.querySelectorAll(".chart").forEach(draw));
