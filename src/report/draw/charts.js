// Lets the reader point at a chart's values and pick its series. The page is whole without this.
"use strict";

const HELP = "Arrow keys read the values, Enter picks a series, and Escape shows them all.";
const charts = [...document.querySelectorAll("svg.chart")];
const picked = new Set();
const readout = document.body.appendChild(document.createElement("output"));
readout.hidden = true;

const seriesOf = (part) => part.closest(".series");
const nameOf = (part) => seriesOf(part).dataset.name;

// A name is picked in every chart that has it.
function showPicks() {
  for (const chart of charts) {
    for (const series of chart.querySelectorAll(".series")) {
      series.classList.toggle("picked", picked.has(series.dataset.name));
    }
    for (const key of chart.querySelectorAll(".key")) key.setAttribute("aria-pressed", picked.has(nameOf(key)));
    chart.classList.toggle("picking", chart.querySelector(".picked") !== null);
  }
}

function togglePick(part) {
  if (!picked.delete(nameOf(part))) picked.add(nameOf(part));
  showPicks();
}

function middleOf(part) {
  const box = part.getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

// Lights the series of a point or a key, and reads a point out. With no part, it clears both.
function pointAt(chart, part) {
  for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
  readout.hidden = !part?.dataset.text;
  if (!part) return;
  for (const series of chart.querySelectorAll(".series")) {
    series.classList.toggle("lit", series.dataset.name === nameOf(part));
  }
  if (readout.hidden) return;
  part.classList.add("lit");
  readout.textContent = part.dataset.text;
  const { x, y } = middleOf(part);
  const room = document.documentElement.clientWidth - readout.offsetWidth;
  readout.style.left = `${scrollX + Math.max(0, Math.min(room, x - readout.offsetWidth / 2))}px`;
  readout.style.top = `${scrollY + y - readout.offsetHeight - 12}px`;
}

function nearestPoint(chart, event) {
  const REACH = 40;
  let nearest = null;
  let least = REACH;
  for (const point of chart.querySelectorAll(chart.matches(".picking") ? ".picked .point" : ".point")) {
    const { x, y } = middleOf(point);
    const distance = Math.hypot(x - event.clientX, y - event.clientY);
    if (distance < least) [nearest, least] = [point, distance];
  }
  return nearest;
}

// Left and right go along a series, and up and down to the next. The first key goes to the last series.
function nextPoint(chart, key) {
  const lines = [...chart.querySelectorAll(".series")].map((series) => [...series.querySelectorAll(".point")]);
  const rows = lines.filter((points) => points.length > 0);
  const current = chart.querySelector(".point.lit");
  const row = rows.findIndex((points) => points.includes(current));
  if (row < 0) return rows.at(-1)?.[0];
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[key];
  const points = rows.at((row + step[0]) % rows.length);
  return points[Math.max(0, Math.min(points.length - 1, rows[row].indexOf(current) + step[1]))];
}

function onKey(chart, event) {
  const target = event.target.closest(".key") ?? chart.querySelector(".point.lit");
  if (event.key.startsWith("Arrow") && event.target === chart) {
    pointAt(chart, nextPoint(chart, event.key));
  } else if ((event.key === "Enter" || event.key === " ") && target) {
    togglePick(target);
  } else if (event.key === "Escape") {
    picked.clear();
    showPicks();
    pointAt(chart, null);
  } else {
    return;
  }
  event.preventDefault();
}

for (const chart of charts) {
  // The browser's own tooltip would come on top of ours.
  for (const title of chart.querySelectorAll(".point > title")) {
    title.parentNode.dataset.text = title.textContent;
    title.remove();
  }
  for (const key of chart.querySelectorAll(".key")) {
    key.setAttribute("role", "button");
    key.setAttribute("tabindex", 0);
    key.setAttribute("aria-label", nameOf(key));
  }
  if (!chart.querySelector(".point")) continue;
  chart.setAttribute("tabindex", 0);
  chart.setAttribute("role", "application");
  chart.setAttribute("aria-label", `${chart.parentNode.getAttribute("aria-label")}. ${HELP}`);
  const under = (event) => event.target.closest(".key") ?? nearestPoint(chart, event);
  chart.addEventListener("pointermove", (event) => pointAt(chart, under(event)));
  chart.addEventListener("pointerleave", () => pointAt(chart, null));
  chart.addEventListener("focusout", () => pointAt(chart, null));
  chart.addEventListener("keydown", (event) => onKey(chart, event));
  chart.addEventListener("click", (event) => {
    const part = under(event);
    if (part?.matches(".key")) togglePick(part);
    pointAt(chart, part);
  });
}
showPicks();
if (charts.length > 0) {
  const hint = document.createElement("p");
  hint.className = "hint";
  hint.textContent = `Point at a chart for its values, and press a name to pick it. In a chart: ${HELP}`;
  charts[0].closest(".figures").after(hint);
}
