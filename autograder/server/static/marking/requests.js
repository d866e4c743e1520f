// Requests to marking_api.py. A failure is an Error whose message can be shown to the marker.

const UNREACHED = "The server cannot be reached.";
const SECONDS = 30;

export class Server {
  constructor(element) {
    ({ part: this.part, token: this.token, marker: this.marker } = element.dataset);
  }

  async post(path, body, options = {}) {
    const headers = { "Content-Type": "application/json", "X-Form-Token": this.token };
    const signal = AbortSignal.timeout(SECONDS * 1000);
    let response, reply;
    try {
      response = await fetch(this.part + path, { method: "POST", headers, body: JSON.stringify(body), signal, ...options });
      reply = await response.json();
    } catch {
      throw Object.assign(new Error(UNREACHED), { mayPass: true });
    }
    if (response.ok) return reply;
    if (response.status === 400 && (await this.renewToken())) return this.post(path, body, options);
    const isSignedOut = [401, 403].includes(response.status) || this.isOtherPerson;
    const message = isSignedOut ? `You are signed out. Sign in as ${this.marker} in another tab.` : reply.error;
    throw Object.assign(new Error(message), { mayPass: isSignedOut || response.status >= 500, isRubric: reply.is_rubric });
  }

  /** Signing in again changes the token. It is taken only if the same marker has signed in. */
  async renewToken() {
    const text = await fetch(location.href).then((response) => response.text(), () => "");
    const now = new DOMParser().parseFromString(text, "text/html").getElementById("marking")?.dataset;
    this.isOtherPerson = Boolean(now) && now.marker !== this.marker;
    if (!now || this.isOtherPerson || now.token === this.token) return false;
    this.token = now.token;
    return true;
  }
}
