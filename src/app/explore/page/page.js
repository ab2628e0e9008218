// What the user can do, and what the page asks of the server for it.

import { isBusy, runAction, say } from "/actions.js";
import { bestMoves, buildBoard, drawBoard, moveFocus } from "/board.js";
import { followStudy, gameAt, listGames, searchGames } from "/games.js";
import { drawGraph, turnClicked } from "/graph.js";
import { MENUS, chosen, computer, element, fillMenus, isComputers } from "/menus.js";
import { drawMoves } from "/moves.js";
import { Superseded } from "/server.js";
import { Study, squares } from "/study.js";
import { drawTree, sibling } from "/tree.js";
import * as words from "/words.js";

const main = document.querySelector("main");

let offered;
let study = new Study();
// What the server said of the study's position, and of its moves.
let view;
let analysis;
// The line that the box of moves stands for. The user's own text stays there until the line changes.
let lineInBox = "";
// The file of games that was opened last, and a WTHOR list of their players.
const files = {};

const toMove = () => view.sides[view.turn];

const act = (work, errorBox = "error") => runAction(work, refine, errorBox);

function askForView(ask, of, more = {}) {
  return ask("view", { rules: chosen("rules"), ...of.toQuery(), turn: of.turn, values: chosen("values"), ...more });
}

const link = (...more) => `#${new URLSearchParams([...study.toLink(), ...MENUS.map((menu) => [menu, chosen(menu)]), ...more])}`;

// With `isNew`, the study that was shown stays in the browser's history.
async function show(next, ask, isNew = false) {
  view = await askForView(ask, next);
  analysis = view.analysis;
  study = next;
  history[isNew && link() !== location.hash ? "pushState" : "replaceState"](null, "", link());
  draw();
}

// The computer plays on while it is its turn. Where the line goes on, it follows that.
async function reply(ask, { isAsked = false } = {}) {
  for (let mustMove = isAsked; toMove() && (mustMove || isComputers(toMove())); mustMove = false) {
    let move = mustMove ? undefined : study.nextMove;
    if (!move) {
      element("status").textContent = words.status(view, true);
      // So that a reload asks again.
      history.replaceState(null, "", link(["thinking", "1"]));
      const position = { rules: chosen("rules"), board: study.board, moves: study.played.join("") };
      ({ move } = await ask("reply", { ...position, player: computer() }));
    }
    await show(study.after([...study.played, move]), ask);
  }
}

const go = (next) => act((ask) => show(next, ask));

function playOn(next, { isNew = false } = {}) {
  return act(async (ask) => {
    await show(next, ask, isNew);
    await reply(ask);
  });
}

// What goes on in the background after each action: deeper values, and the analysis.
async function refine(ask) {
  if (!view) return;
  element("status").textContent = words.status(view, false);
  let effort = 0;
  const revalue = async () => {
    view = await askForView(ask, study, { effort });
    drawBoard(view);
    drawTree(view, false);
    main.dataset.effort = effort;
  };
  const deepen = async () => {
    while (view.can_deepen) {
      effort++;
      await revalue();
    }
  };
  const analyse = async () => {
    while (analysis?.left > 0) {
      analysis = await ask("analysis", study.toQuery());
      drawAnalysis();
    }
  };
  await Promise.all([deepen(), analyse()]);
  // The board's values take in the analysis.
  if (view.analysis?.left > 0) await revalue();
}

function draw() {
  element("status").textContent = words.status(view, false);
  drawBoard(view);
  drawAnalysis();
  drawTree(view, true);
  followStudy(study);
  say("warning", view.warning);
  main.dataset.effort = 0;
  if (study.text !== lineInBox) element("transcript").value = lineInBox = study.text;
  for (const id of ["first", "back", "undo"]) element(id).ariaDisabled = study.turn === 0;
  for (const id of ["last", "forward", "redo"]) element(id).ariaDisabled = !study.nextMove;
  element("reply").ariaDisabled = !toMove();
  element("resume").ariaDisabled = !study.isTrying;
  element("copy").textContent = "Copy link";
}

function drawAnalysis() {
  const moves = analysis?.moves ?? [];
  drawGraph(view, moves);
  drawMoves(view, study, moves);
  element("review").hidden = element("losses").hidden = !analysis;
  if (!analysis) return;
  element("decision").textContent = analysis.conclusion?.decision ?? words.progress(analysis);
  element("verdict").textContent = moves[study.turn - 1]?.verdict ?? "";
  element("losses").textContent = analysis.conclusion?.losses.join("\n") ?? "";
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
  const complaints = fillMenus(offered, settings);
  buildBoard();
  element("key").textContent = words.key();
  element("transcript").placeholder = words.placeholder();
  view = undefined;
  study = new Study();
  return complaints;
}

function followLink() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const part = (name) => parts.get(name) ?? "";
  return act(async (ask) => {
    offered ??= await ask("games", {});
    const complaints = setUp(parts);
    let isAsked = parts.has("thinking");
    try {
      const board = part("board");
      // The server reads the moves as people write them, and gives them back plainly.
      const { line: played } = await ask("view", { rules: chosen("rules"), board, moves: part("moves") });
      const line = [...played, ...squares(part("next"))];
      await show(new Study({ board, line, turn: played.length, kept: squares(part("game")) }), ask);
    } catch (error) {
      if (error instanceof Superseded) throw error;
      complaints.push(error.message);
      isAsked = false;
      await show(new Study(), ask);
    }
    if (isAsked || !study.text) await reply(ask, { isAsked });
    say("error", complaints.join(" "));
  });
}

// The line that is shown already keeps its place, and the game that it left.
async function showGame({ rules, board, moves, error }, ask, { isPasted = false } = {}) {
  if (error) throw new Error(error);
  if (rules !== chosen("rules")) setUp(new Map([["rules", rules]]));
  const next = new Study({ board, line: squares(moves) });
  if (isPasted) lineInBox = next.text;
  await show(isPasted && next.text === study.text ? study : next, ask, true);
}

// `source` has the parameters that say what `body` is.
async function open(ask, body, source = {}) {
  if (body.size > offered.largest_file) throw new Error(`That is over the limit of ${offered.largest_file >> 20} MB.`);
  const opened = await ask("open", { rules: chosen("rules"), ...source }, body);
  const { games, rules } = opened;
  const isPasted = !source.file;
  if (!isPasted || games.length > 1 || games[0].black || games[0].white) listGames(opened);
  await showGame({ ...(games.find(({ error }) => !error) ?? games[0]), rules }, ask, { isPasted });
}

// A WTHOR file's players are in a .JOU file, which may be chosen with it, before it or after it.
function openFiles(chosenFiles) {
  return act(async (ask) => {
    const isNames = ({ name }) => /\.jou$/i.test(name);
    const ofGames = chosenFiles.filter((file) => !isNames(file) && (chosenFiles.length === 1 || !/\.trn$/i.test(file.name)));
    if (ofGames.length > 1) throw new Error("Open one file of games at a time.");
    files.names = chosenFiles.find(isNames) ?? files.names;
    files.games = ofGames[0] ?? files.games;
    if (!files.games) {
      element("file-note").textContent = "That file has the players' names. Now open a .wtb file, for their games.";
      return;
    }
    const parts = [files.names, files.games].filter(Boolean);
    // A file that has gone must fail here, and not look like a server that has.
    await Promise.all(parts.map((file) => file.slice(0, 1).arrayBuffer()));
    await open(ask, new Blob(parts), { file: files.games.name, names: files.names?.size ?? 0 });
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
  element("copy").textContent = copied ? "Link copied" : "Not copied";
}

function listen() {
  const on = (id, event, respond) => element(id).addEventListener(event, (happened) => view && respond(happened));
  on("board", "click", ({ target }) => {
    // While the computer thinks, the squares are its own.
    if (view.moves[target.id] && !isBusy()) playOn(study.after([...study.played, target.id]));
  });
  on("tree", "click", ({ target }) => target.closest(".node") && go(study.after(squares(target.closest(".node").dataset.moves))));
  on("plot", "click", (event) => go(study.at(turnClicked(view, event))));
  on("line", "click", ({ target }) => target.dataset.turn && go(study.at(Number(target.dataset.turn))));
  on("first", "click", () => go(study.at(0)));
  on("back", "click", () => go(study.at(study.turn - 1)));
  on("forward", "click", () => go(study.at(study.turn + 1)));
  on("last", "click", () => go(study.at(study.line.length)));
  on("resume", "click", () => study.isTrying && go(study.resumed()));
  on("undo", "click", undo);
  on("redo", "click", redo);
  on("reply", "click", () => act((ask) => reply(ask, { isAsked: true })));
  on("restart", "click", () => {
    lineInBox = undefined;
    playOn(new Study(), { isNew: true });
  });
  on("copy", "click", copyLink);
  on("paste", "submit", (event) => {
    event.preventDefault();
    act((ask) => open(ask, new Blob([element("transcript").value])), "paste-error");
  });
  on("transcript", "keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    element("paste").requestSubmit();
  });
  on("file", "change", ({ target }) => target.files[0] && openFiles([...target.files]).then(() => (target.value = "")));
  on("search", "input", searchGames);
  on("record", "change", ({ target }) => act((ask) => showGame(gameAt(target.value), ask), "paste-error"));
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
