// What the user can do, and what the page asks of the server for it.

import { bestMoves, buildBoard, drawBoard, moveFocus } from "/board.js";
import { drawGraph, drawLine, turnClicked } from "/graph.js";
import { MENUS, chosen, computer, element, fillMenus, isComputers } from "/menus.js";
import { ask } from "/server.js";
import { Study, squares } from "/study.js";
import { drawTree, sibling } from "/tree.js";
import * as words from "/words.js";

const main = document.querySelector("main");

let catalogue;
let study = new Study();
// What the server said of the study's position.
let view;
// Counts the user's actions, so that the answer to an older one is dropped.
let latest = 0;
// The games of the file or text that was opened last.
let opened;
// The analysis of each move that has had one, by the moves up to it.
const reviews = new Map();
let isReviewing = false;

const toMove = () => view.sides[view.turn];
const throughMove = (index) => ({ board: study.board, moves: study.line.slice(0, index + 1).join("") });
const reviewKey = (index) => JSON.stringify(throughMove(index));
const lineReviews = () => (chosen("values") === "expert" ? study.line.map((_, index) => reviews.get(reviewKey(index))) : []);

function askForView({ board, line, turn }, more = {}) {
  return ask("view", { rules: chosen("rules"), board, moves: line.join(""), turn, values: chosen("values"), ...more });
}

function say(id, message) {
  element(id).textContent = message ?? "";
  element(id).hidden = !message;
}

// Runs one action of the user's. `work` is given a function that waits for an answer, and ends the
// work if another action has begun by then.
async function act(work, errorBox = "error") {
  const action = ++latest;
  const current = async (promise) => {
    const answer = await promise;
    if (action !== latest) throw new Error("superseded");
    return answer;
  };
  main.ariaBusy = true;
  say("error");
  say("paste-error");
  try {
    await work(current);
  } catch (error) {
    if (action !== latest) return;
    if (view) element("status").textContent = words.status(view, false);
    say(errorBox, error.message);
    element(errorBox).scrollIntoView({ block: "nearest" });
  }
  main.ariaBusy = false;
  if (!view) return;
  // Deeper values and reviews are extras: if one fails, the page is still right.
  deepen(current).catch(() => {});
  review();
}

// With `isNew`, the study that was shown stays in the browser's history.
async function show(next, current, isNew = false) {
  view = await current(askForView(next));
  study = next;
  const link = `#${new URLSearchParams([...study.toLink(), ...MENUS.map((menu) => [menu, chosen(menu)])])}`;
  history[isNew && link !== location.hash ? "pushState" : "replaceState"](null, "", link);
  draw();
}

// The computer plays on while it is its turn. Where the line goes on, it follows that.
async function reply(current, { isAsked = false } = {}) {
  for (let mustMove = isAsked; toMove() && (mustMove || isComputers(toMove())); mustMove = false) {
    let move = mustMove ? undefined : study.nextMove;
    if (!move) {
      element("status").textContent = words.status(view, true);
      const position = { rules: chosen("rules"), board: study.board, moves: study.played.join("") };
      ({ move } = await current(ask("reply", { ...position, player: computer() })));
    }
    await show(study.after([...study.played, move]), current);
  }
}

const go = (next) => act((current) => show(next, current));

function playOn(next, { isNew = false } = {}) {
  return act(async (current) => {
    await show(next, current, isNew);
    await reply(current);
  });
}

async function deepen(current) {
  for (let effort = 1; view.can_deepen; effort++) {
    view = await current(askForView(study, { effort }));
    drawBoard(view);
    drawTree(view, false);
    main.dataset.effort = effort;
  }
}

async function review() {
  if (isReviewing) return;
  isReviewing = true;
  try {
    for (;;) {
      const found = lineReviews();
      const isWaiting = (index) => index >= 0 && index < found.length && !found[index];
      const index = isWaiting(study.turn - 1) ? study.turn - 1 : found.findLastIndex((review) => !review);
      if (!view || index < 0) break;
      reviews.set(reviewKey(index), await ask("review", throughMove(index)));
      if (view) drawAnalysis();
    }
  } catch (error) {
    element("losses").textContent = `The analysis stopped: ${error.message}`;
  }
  isReviewing = false;
}

function draw() {
  element("status").textContent = words.status(view, false);
  drawBoard(view);
  drawAnalysis();
  drawTree(view, true);
  say("warning", view.warning);
  main.dataset.effort = 0;
  element("transcript").value = `${study.board} ${study.played.join("")}`.trim();
  for (const id of ["first", "back", "undo"]) element(id).ariaDisabled = study.turn === 0;
  for (const id of ["last", "forward", "redo"]) element(id).ariaDisabled = !study.nextMove;
  element("reply").ariaDisabled = !toMove();
  element("resume").hidden = !study.isTrying;
  element("copy").textContent = "Copy link";
}

function drawAnalysis() {
  const found = lineReviews();
  const last = found[study.turn - 1];
  drawGraph(view, found);
  drawLine(study, found);
  element("verdict").textContent = last ? words.verdict(last) : "";
  element("verdict").hidden = chosen("values") !== "expert";
  element("losses").textContent = words.losses(found);
}

// Undo and Redo stop where the user chose a move, so that the computer's reply goes with it.
function undo() {
  go(study.at(view.sides.slice(0, study.turn).findLastIndex((side) => !isComputers(side))));
}

function redo() {
  const turn = view.sides.findIndex((side, turn) => turn > study.turn && !isComputers(side));
  go(study.at(turn < 0 ? study.line.length : turn));
}

// Makes the page ready for another game, and returns any complaints about the settings.
function setUp(settings) {
  const complaints = fillMenus(catalogue, settings);
  buildBoard();
  element("key").textContent = words.key();
  element("transcript").placeholder = words.placeholder();
  view = undefined;
  study = new Study();
  return complaints;
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const part = (name) => link.get(name) ?? "";
  return act(async (current) => {
    catalogue ??= await current(ask("games", {}));
    const complaints = setUp(link);
    try {
      const board = part("board");
      // The server reads the moves as people write them, and gives them back plainly.
      const { line: played } = await current(ask("view", { rules: chosen("rules"), board, moves: part("moves") }));
      const line = [...played, ...squares(part("next"))];
      await show(new Study({ board, line, turn: played.length, kept: squares(part("game")) }), current);
    } catch (error) {
      complaints.push(error.message);
      await current();
      await show(new Study(), current);
    }
    if (study.line.length === 0 && !study.board) await reply(current);
    say("error", complaints.join(" "));
  });
}

async function showRecord(index, current) {
  const { board, moves, error } = opened.games[index];
  if (error) throw new Error(error);
  if (opened.rules !== chosen("rules")) setUp(new Map([["rules", opened.rules]]));
  await show(new Study({ board, line: squares(moves) }), current, true);
}

// `source` is pasted text or a file.
function open(source) {
  return act(async (current) => {
    if (new Blob([source]).size > catalogue.largest_file) {
      throw new Error(`That is over the limit of ${catalogue.largest_file >> 20} MB.`);
    }
    opened = await current(ask("open", { rules: chosen("rules"), ...(source.name && { file: source.name }) }, source));
    const title = ({ black, white, error }) => (error ? "faulty" : `${black || "Black"} against ${white || "White"}`);
    element("record").replaceChildren();
    opened.games.forEach((game, index) => element("record").add(new Option(`${index + 1}: ${title(game)}`, index)));
    element("picker").hidden = opened.games.length === 1 && title(opened.games[0]) === title({});
    await showRecord(0, current);
  }, "paste-error");
}

function pressArrow(event) {
  const { key, target } = event;
  const isTaken = event.altKey || event.metaKey || target.matches("input, select, textarea");
  if (!view || !key.startsWith("Arrow") || isTaken) return;
  const isInTree = target.id === "tree";
  if (target.matches("#board button")) {
    moveFocus(target, key);
  } else if (key === "ArrowLeft") {
    go(study.at(study.turn - 1));
  } else if (key === "ArrowRight") {
    const move = study.nextMove ?? (isInTree && bestMoves(view)[0]);
    if (move) go(study.after([...study.played, move]));
  } else if (isInTree) {
    const moves = sibling(view, key === "ArrowUp" ? -1 : 1);
    if (moves) go(study.after(moves));
  } else {
    return;
  }
  event.preventDefault();
}

async function copyLink() {
  const copied = await navigator.clipboard.writeText(location.href).then(() => true, () => false);
  element("copy").textContent = copied ? "Link copied" : "Copy the address above";
}

function listen() {
  const on = (id, event, respond) => element(id).addEventListener(event, (happened) => view && respond(happened));
  on("board", "click", ({ target }) => {
    // While the computer thinks, the squares are its own.
    if (view.moves[target.id] && main.ariaBusy !== "true") playOn(study.after([...study.played, target.id]));
  });
  on("tree", "click", ({ target }) => target.closest(".node") && go(study.after(squares(target.closest(".node").dataset.moves))));
  on("plot", "click", (event) => go(study.at(turnClicked(view, event))));
  on("line", "click", ({ target }) => target.dataset.turn && go(study.at(Number(target.dataset.turn))));
  on("first", "click", () => go(study.at(0)));
  on("back", "click", () => go(study.at(study.turn - 1)));
  on("forward", "click", () => go(study.at(study.turn + 1)));
  on("last", "click", () => go(study.at(study.line.length)));
  on("resume", "click", () => go(study.resumed()));
  on("undo", "click", undo);
  on("redo", "click", redo);
  on("reply", "click", () => act((current) => reply(current, { isAsked: true })));
  on("restart", "click", () => playOn(new Study(), { isNew: true }));
  on("copy", "click", copyLink);
  on("paste", "submit", (event) => {
    event.preventDefault();
    open(element("transcript").value);
  });
  on("transcript", "keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    element("paste").requestSubmit();
  });
  on("file", "change", ({ target }) => target.files[0] && open(target.files[0]).then(() => (target.value = "")));
  on("record", "change", ({ target }) => act((current) => showRecord(target.value, current), "paste-error"));
  // In the midst of a line, the computer's move would be a step that the user did not ask for.
  for (const menu of ["player", "side"]) on(menu, "change", () => (study.nextMove ? go(study) : playOn(study)));
  on("values", "change", () => go(study));
  element("rules").addEventListener("change", () => {
    setUp(new Map([["rules", chosen("rules")]]));
    playOn(study, { isNew: true });
  });
  addEventListener("hashchange", followLink);
  addEventListener("keydown", pressArrow);
  addEventListener("resize", () => view && drawAnalysis());
}

listen();
followLink();
