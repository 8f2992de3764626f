export class RequestError extends Error {
  constructor(message, status = 0, retryAfter = 0) {
    super(message);
    this.status = status;
    this.retryAfter = retryAfter;
  }

  /** Whether the same request may well succeed a little later. */
  get passing() {
    return [0, 408, 429, 500, 502, 503, 504].includes(this.status);
  }
}

export function explain(status) {
  if (status === 0) return "The server cannot be reached. Check your connection.";
  if (status === 403) return "You may not do that, or you were signed out. Reload the page.";
  if (status === 404) return "That is no longer there.";
  if (status === 413) return "That is more than the server accepts at once.";
  if (status === 429 || status === 503) return "The server is busy. Try again in a moment.";
  return "Something went wrong on the server. Try again.";
}

/** Posts a form, or anything else as JSON, and gives the JSON answer. Unlike fetch, it reports upload progress. */
export function post(url, body, { onProgress, signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("Accept", "application/json");
    request.setRequestHeader("X-CSRFToken", document.body.dataset.csrf);
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onloadend = () => {
      const { status, response } = request;
      if (signal?.aborted) reject(signal.reason);
      else if (status === 200 && response) resolve(response);
      // A page in place of JSON is the sign-in form, reached by a redirect.
      else if (status === 200) reject(new RequestError(explain(403), 403));
      else reject(new RequestError(response?.error ?? explain(status), status, Number(request.getResponseHeader("Retry-After"))));
    };
    signal?.addEventListener("abort", () => request.abort());
    request.send(body instanceof FormData ? body : new Blob([JSON.stringify(body)], { type: "application/json" }));
  });
}
