export class ApiError extends Error {
  /** A status of 0 means that no usable reply came. */
  constructor(status, message, code) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

const TIMEOUT_MS = 20000;

/** The reply's JSON, or null for 204. */
export async function call(method, path, body) {
  let response, data;
  try {
    response = await fetch(`/api/v1/${path}`, {
      method,
      headers: {
        "Content-Type": "application/json",
        // Read each time, since signing in again in another tab changes it.
        "X-CSRFToken": document.cookie.match(/paperlight_csrf=(\w+)/)?.[1] ?? "",
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    data = response.status === 204 ? null : await response.json();
  } catch {
    throw new ApiError(0, response ? "The server had a problem." : "The server cannot be reached.");
  }
  if (response.status === 401) throw new ApiError(401, "You are signed out.");
  if (!response.ok) throw new ApiError(response.status, data.detail, data.code);
  return data;
}
