// The REST API as the signed-in user. A refusal is thrown as an Error with `status`, `code` and `details`.

const csrf = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

export async function request(method, url, body, headers = {}) {
  const raw = body === undefined || body instanceof FormData || body instanceof Blob;
  const type = raw ? {} : { "Content-Type": "application/json" };
  let response;
  try {
    headers = { Accept: "application/json", "X-CSRFToken": csrf(), ...type, ...headers };
    response = await fetch(url, { method, headers, body: raw ? body : JSON.stringify(body) });
  } catch {
    throw new Error(gettext("The server cannot be reached."));
  }
  if (response.status === 204) return null;
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  if (typeof reply?.error === "string") reply.error = { message: reply.error };  // as the village's protocol gives it
  const error = reply?.error ?? { message: gettext("The request failed. Reload the page and try again.") };
  throw Object.assign(new Error(error.message), error, { status: response.status });
}

/** Call when a socket has closed. If access to this page has ended, it gives way to the sign-in or error page. */
export async function leaveIfShutOut() {
  const response = await fetch(location.href, { method: "HEAD", redirect: "manual" }).catch(() => null);
  if (response?.type === "opaqueredirect" || response?.status === 403) location.reload();
}

const call = (method) => (path, body, headers) => request(method, `/api/v1/${path.replace(/^\//, "")}`, body, headers);

/** `api.post("runs/ID/pause")` */
export const api = { get: call("GET"), post: call("POST"), put: call("PUT"), patch: call("PATCH"), delete: call("DELETE") };
