// The games of the file that is open: their menu, and its search box.

import { chosen, element } from "/menus.js";
import { counted, gameTitle } from "/words.js";

// What the server said of the file.
let opened = { games: [] };
// Each game's entry in the menu, and its words as a search sees them.
let entries = [];
// The index of the game that the page shows, or -1.
let shown = -1;

// Without case and accents, so that "leger" finds "Léger".
const plain = (text) => text.normalize("NFD").replace(/\p{Mark}/gu, "").toLowerCase();

export const gameAt = (index) => ({ ...opened.games[index], rules: opened.rules });

export function listGames(answer) {
  opened = answer;
  shown = -1;
  entries = opened.games.map((game, index) => {
    const option = new Option(`${index + 1}: ${game.error ?? gameTitle(game, opened.year)}`, index);
    option.disabled = Boolean(game.error);
    return { option, words: plain(`${game.black ?? ""} ${game.white ?? ""}`) };
  });
  element("search").value = "";
  element("picker").hidden = false;
  searchGames();

  const faulty = opened.games.filter(({ error }) => error);
  element("file-note").textContent = [
    opened.lacks_names && "This file gives its players by number. Open WTH.JOU too, for their names.",
    faulty.length > 0 && `${counted(faulty.length, "game")} cannot be read. The first: ${faulty[0].error}`,
  ].filter(Boolean).join(" ");
}

// Keeps the games whose players' names have every word of the search.
export function searchGames() {
  const wanted = plain(element("search").value).split(/\s+/);
  const found = entries.filter(({ words }) => wanted.every((word) => words.includes(word)));
  const all = counted(entries.length, "game");
  const heading = new Option(found.length < entries.length ? `${found.length.toLocaleString("en")} of ${all}` : all, "");
  heading.disabled = true;
  const options = document.createDocumentFragment();
  for (const { option } of found) options.append(option);
  element("record").replaceChildren(heading, options);
  selectShown();
}

function selectShown() {
  element("record").value = entries[shown]?.option.parentNode ? shown : "";
}

// Makes the menu name the study's game, or none. Of games with the same moves, it keeps the one chosen.
export function followStudy(study) {
  const moves = study.game.join("");
  const isShown = (game) => game?.moves === moves && game.board === study.board && opened.rules === chosen("rules");
  shown = [Number.parseInt(chosen("record")), shown].find((index) => isShown(opened.games[index])) ?? opened.games.findIndex(isShown);
  selectShown();
}
