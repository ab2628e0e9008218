// The server knows the rules and the values.

export class Unreachable extends Error {
  message = "The server does not answer. Is selfplay explore still running? The page goes on when it is back.";
}

// A later request or action took this one's place.
export class Superseded extends Error {}

export async function request(path, parameters, body) {
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(`/api/${path}?${new URLSearchParams(parameters)}`, { method, body }).catch(() => {
    throw new Unreachable();
  });
  if (response.status === 204) throw new Superseded();
  const answer = await response.json().catch(() => {
    throw response.ok ? new Unreachable() : new Error("That request is too long.");
  });
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
