// The list of the line's moves. A mistake shows its side and what it lost.

import { element, sideName } from "/menus.js";
import { loss } from "/words.js";

// The discs lost from which a mark is darker, and darker again.
const GRADES = { large: 16, medium: 8, small: 0 };

// Each move's index, with `null` where a side passed.
function plies({ line, sides }) {
  return line.flatMap((_, index) => (sides[index + 1] === sides[index] ? [index, null] : [index]));
}

function drawMove(button, index, view, study, analysed) {
  const side = view.sides[index];
  const name = `${index + 1} ${view.line[index]}`;
  const grade = analysed?.mistake && Object.keys(GRADES).find((grade) => analysed.loss >= GRADES[grade]);
  const marks = [side, grade && `mistake ${grade}`, analysed?.is_deciding && "deciding", study.isTrying && index >= study.fork && "tried"];
  button.className = marks.filter(Boolean).join(" ");
  button.textContent = grade ? `${name} −${loss(analysed)}` : name;
  button.ariaLabel = `${name}, ${sideName(side)}${grade ? `, lost ${loss(analysed)} discs` : ""}`;
  button.dataset.turn = index + 1;
  button.ariaCurrent = index + 1 === study.turn ? "step" : null;
  button.tabIndex = index + 1 === Math.max(study.turn, 1) ? 0 : -1;
}

// The buttons are kept, so that one that has the focus does not lose it.
export function drawMoves(view, study, analysedMoves) {
  const list = element("line");
  const indexes = plies(view);
  while (list.children.length > indexes.length) list.lastChild.remove();
  indexes.forEach((index, place) => {
    const item = list.children[place] ?? list.appendChild(document.createElement("li"));
    item.className = index === null ? "pass" : "";
    if (index === null) {
      item.textContent = "pass";
      return;
    }
    if (!item.firstElementChild) item.replaceChildren(document.createElement("button"));
    drawMove(item.firstElementChild, index, view, study, analysedMoves[index]);
  });
}
