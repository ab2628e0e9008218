// The graph of the line's value, with the mistakes marked.

import { element, sideName } from "/menus.js";
import { shown } from "/words.js";

const LEFT = 36;
const RIGHT = 14;
const FULL_WIDTH = 500;
const MIDDLE = 66;
const HALF_HEIGHT = 52;

const plotWidth = () => element("plot").clientWidth - LEFT - RIGHT;
const turnsShown = (view) => Math.max(8, view.line.length);

// The analysis searches deeper than a view, so its values are taken wherever there is one.
function blackValues(view, analysed) {
  const forBlack = ({ side, exact }, value) => ({ value: side === "black" ? value : -value, exact });
  return view.graph.map((quick, turn) => {
    const before = analysed[turn - 1];
    const after = analysed[turn];
    if (after) return forBlack(after, after.value);
    return before && !quick.exact ? forBlack(before, before.value - before.loss) : quick;
  });
}

export function drawGraph(view, analysed) {
  const values = blackValues(view, analysed);
  const reach = Math.ceil(Math.max(1, ...values.map(({ value }) => Math.abs(value))));
  const turns = turnsShown(view);
  const width = plotWidth();
  // On a phone the marks would hide each other.
  const scale = Math.min(1, Math.sqrt(width / FULL_WIDTH));
  const x = (turn) => LEFT + (width * turn) / turns;
  const y = (value) => MIDDLE - (HALF_HEIGHT * value) / reach;
  const point = ({ value, exact }, turn) =>
    exact
      ? `<rect class="value" x="${x(turn) - 2.5}" y="${y(value) - 2.5}" width="5" height="5"/>`
      : `<circle class="value" cx="${x(turn)}" cy="${y(value)}" r="1.5"/>`;
  const mark = ({ turn, side, radius, is_deciding }) => {
    const centre = `cx="${x(turn)}" cy="${y(values[turn].value)}"`;
    const ring = is_deciding ? `<circle class="deciding" ${centre} r="${scale * radius + 3}"/>` : "";
    return `<circle class="mistake ${side}" ${centre} r="${scale * radius}"/>${ring}`;
  };
  const mistakes = analysed.filter((move) => move?.mistake);
  const tick = (value) => `<text x="${LEFT - 5}" y="${y(value) + 4}" text-anchor="end">${value > 0 ? "+" : ""}${value}</text>`;
  element("plot").innerHTML = `
    <path class="axis" d="M${LEFT} ${y(reach)}V${y(-reach)}M${LEFT} ${MIDDLE}H${x(turns)}"/>
    <path class="now" d="M${x(view.turn)} ${y(reach)}V${y(-reach)}"/>
    ${[reach, 0, -reach].map(tick).join("")}
    <text x="${LEFT}" y="144">0</text><text x="${x(turns)}" y="144" text-anchor="end">move ${turns}</text>
    <text x="${x(turns / 2) - 20}" y="144" text-anchor="middle">· estimate ■ exact</text>
    <polyline class="curve" points="${values.map(({ value }, turn) => `${x(turn)},${y(value)}`).join(" ")}"/>
    ${values.map(point).join("")}${mistakes.map(mark).join("")}`;
  element("plot").ariaLabel = `The value for ${sideName("black")} after each move, now ${shown(values[view.turn])}`;
}

export function turnClicked(view, { clientX }) {
  const across = clientX - element("plot").getBoundingClientRect().left - LEFT;
  return Math.round((turnsShown(view) * across) / plotWidth());
}
