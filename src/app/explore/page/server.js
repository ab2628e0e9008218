// The server knows the rules and the values.

export async function ask(path, parameters, body) {
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(`/api/${path}?${new URLSearchParams(parameters)}`, { method, body }).catch(() => {
    throw new Error("The server does not answer. Is selfplay explore still running?");
  });
  const answer = await response.json().catch(() => ({ error: "That request is too long." }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
