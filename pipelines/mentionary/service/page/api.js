// Every failure of a call becomes an error whose message a person can read, with the reply's `status` if one came.
// These refusals speak of settings, fields and commands, which are for whoever runs the service.
const IN_OTHER_WORDS = {
  403: "This service does not take changes.",
  413: "That is too long for the service. Give it a part.",
  421: "The service does not answer under this address. Tell whoever runs it.",
  422: "The service did not understand that. Check what you entered.",
  503: "The service cannot reach its data just now. Try again in a moment, or tell whoever runs it.",
};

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
  throw Object.assign(new Error(IN_OTHER_WORDS[reply.status] ?? cause), { status: reply.status });
}

export async function callWithToken(path, options) {
  if (!token.get()) throw Object.assign(new Error("Enter the token first."), { status: 401 });
  try {
    return await call(path, { ...options, secret: token.get() });
  } catch (error) {
    if (error.status === 401) token.set(null);
    throw error;
  }
}
