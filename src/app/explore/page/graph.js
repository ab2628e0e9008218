// The graph of the line's value and the list of its moves, each with the mistakes marked.

import { element, sideName } from "/menus.js";
import { shown } from "/words.js";

const LEFT = 36;
const RIGHT = 10;
const MIDDLE = 66;
const HALF_HEIGHT = 52;

const plotWidth = () => element("plot").clientWidth - LEFT - RIGHT;
const turnsShown = (view) => Math.max(8, view.line.length);

// A review searches deeper than a view, so its values are taken wherever there is one.
function blackValues(view, reviews) {
  const forBlack = ({ side, exact }, value) => ({ value: side === "black" ? value : -value, exact });
  return view.graph.map((quick, turn) => {
    const before = reviews[turn - 1];
    const after = reviews[turn];
    if (after) return forBlack(after, after.value);
    return before && !quick.exact ? forBlack(before, before.value - before.loss) : quick;
  });
}

export function drawGraph(view, reviews) {
  const values = blackValues(view, reviews);
  const reach = Math.ceil(Math.max(1, ...values.map(({ value }) => Math.abs(value))));
  const turns = turnsShown(view);
  const width = plotWidth();
  const x = (turn) => LEFT + (width * turn) / turns;
  const y = (value) => MIDDLE - (HALF_HEIGHT * value) / reach;
  const point = ({ value, exact }, turn) =>
    exact
      ? `<rect class="value" x="${x(turn) - 2.5}" y="${y(value) - 2.5}" width="5" height="5"/>`
      : `<circle class="value" cx="${x(turn)}" cy="${y(value)}" r="2"/>`;
  const mistakes = reviews.filter((review) => review?.mistake);
  const flag = ({ turn }) => `<path class="mistake" d="M${x(turn)} ${y(values[turn].value) - 3}l-6 -10h12z"/>`;
  const tick = (value) => `<text x="${LEFT - 5}" y="${y(value) + 4}" text-anchor="end">${value > 0 ? "+" : ""}${value}</text>`;
  const legend = `○ estimate ■ exact${reviews.length > 0 ? ' <tspan class="mistake">▼</tspan> mistake' : ""}`;
  element("plot").innerHTML = `
    <path class="axis" d="M${LEFT} ${y(reach)}V${y(-reach)}M${LEFT} ${MIDDLE}H${x(turns)}"/>
    <path class="now" d="M${x(view.turn)} ${y(reach)}V${y(-reach)}"/>
    ${[reach, 0, -reach].map(tick).join("")}
    <text x="${LEFT}" y="140">0</text><text x="${x(turns)}" y="140" text-anchor="end">move ${turns}</text>
    <text x="${x(turns / 2) - 20}" y="140" text-anchor="middle">${legend}</text>
    <polyline class="curve" points="${values.map(({ value }, turn) => `${x(turn)},${y(value)}`).join(" ")}"/>
    ${values.map(point).join("")}${mistakes.map(flag).join("")}`;
  element("plot").ariaLabel = `The value for ${sideName("black")} after each move, now ${shown(values[view.turn])}`;
}

export function turnClicked(view, { clientX }) {
  const across = clientX - element("plot").getBoundingClientRect().left - LEFT;
  return Math.round((turnsShown(view) * across) / plotWidth());
}

// The buttons are kept, so that one that has the focus does not lose it.
export function drawLine(study, reviews) {
  const list = element("line");
  while (list.children.length > study.line.length) list.lastChild.remove();
  while (list.children.length < study.line.length) list.insertAdjacentHTML("beforeend", "<li><button></button></li>");
  list.querySelectorAll("button").forEach((button, index) => {
    const isMistake = Boolean(reviews[index]?.mistake);
    button.textContent = `${index + 1} ${study.line[index]}${isMistake ? "?" : ""}`;
    button.dataset.turn = index + 1;
    button.ariaCurrent = index + 1 === study.turn ? "step" : null;
    button.tabIndex = index + 1 === Math.max(study.turn, 1) ? 0 : -1;
    button.classList.toggle("mistake", isMistake);
    button.classList.toggle("tried", study.isTrying && index >= study.fork);
  });
}
