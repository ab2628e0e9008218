// One action of the user's runs at a time. A new one ends the old, and a server that is away only delays it.

import { element } from "/menus.js";
import { Superseded, Unreachable, request } from "/server.js";

const RETRY_MILLISECONDS = 1000;

const main = document.querySelector("main");
let latest = 0;

export const isBusy = () => main.ariaBusy === "true";

export function say(id, message) {
  element(id).textContent = message ?? "";
  element(id).hidden = !message;
}

// Returns the function with which the new action asks the server.
function begin() {
  const action = ++latest;
  const goOn = () => {
    if (action !== latest) throw new Superseded();
  };
  return async (...question) => {
    for (let wasAway = false; ; wasAway = true) {
      goOn();
      try {
        const answer = await request(...question).finally(goOn);
        if (wasAway) say("error");
        return answer;
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        say("error", error.message);
        main.ariaBusy = false;
      }
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
  };
}

// Runs `work`, and then `afterwards` even if that failed. Both are given the function that asks the server.
export async function runAction(work, afterwards, errorBox) {
  const ask = begin();
  main.ariaBusy = true;
  say("error");
  say("paste-error");
  try {
    await work(ask);
  } catch (error) {
    if (error instanceof Superseded) return;
    say(errorBox, error.message);
    element(errorBox).scrollIntoView({ block: "nearest" });
  }
  main.ariaBusy = false;
  afterwards(ask).catch((error) => error instanceof Superseded || say("error", error.message));
}
