// Every failure of a call becomes an error whose message a person can read.
const WORKERS_CATCH_UP_MS = 3000;

export const token = {
  get: () => sessionStorage.getItem("token"),
  set(value) {
    if (value) sessionStorage.setItem("token", value);
    else sessionStorage.removeItem("token");
    dispatchEvent(new Event("token"));
  },
};

export async function call(path, { body, method = body ? "POST" : "GET", secret } = {}) {
  // A header holds bytes, and the service compares those of UTF-8.
  const bearer = secret && { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(secret))}` };
  const options = { method, headers: { "Content-Type": "application/json", ...bearer }, body: JSON.stringify(body) };
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The service cannot be reached. Try again in a moment.");
  });
  const answer = await reply.json().catch(() => null);
  if (reply.ok && answer) return answer;
  const cause = typeof answer?.detail === "string" ? answer.detail : `The service gave no answer (status ${reply.status}). Try again in a moment.`;
  throw Object.assign(new Error(cause), { status: reply.status });
}

export async function callWithToken(path, options) {
  if (!token.get()) throw new Error("Enter the token first.");
  try {
    return await call(path, { ...options, secret: token.get() });
  } catch (error) {
    if (error.status === 401) token.set(null);
    throw error;
  }
}

// The page applies the threshold itself. Another worker than the one that took a correction may lag a moment.
export async function link(request, fromRelease = 0) {
  const body = { ...request, threshold: 0, top_k: 6, explain: true };
  const deadline = Date.now() + WORKERS_CATCH_UP_MS;
  let result = await call("link", { body });
  while (result.release < fromRelease && Date.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 250));
    result = await call("link", { body });
  }
  return result;
}
