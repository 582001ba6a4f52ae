/** Why a call to the API came to nothing, in words for the person who made it. */

/** Only a refusal is final: the other kinds may pass, so the same call is worth making again. */
type FailureKind = "unreachable" | "signed-out" | "refused";

export class ApiFailure extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    /** The server's messages, by the field that they are about. */
    readonly fields: Readonly<Record<string, string[]>> = {},
  ) {
    super(message);
  }

  /** Whether nothing is left to say, once the messages about these fields are shown beside them. */
  isAllAbout(fields: string[]): boolean {
    const named = Object.keys(this.fields);
    return named.length > 0 && named.every((field) => fields.includes(field));
  }

  static unreachable(): ApiFailure {
    return new ApiFailure("unreachable", "The server can't be reached.");
  }

  static signedOut(): ApiFailure {
    return new ApiFailure("signed-out", "Your sign-in has expired.");
  }

  /** From a body of the form `{field: [messages]}` or `{detail: message}`. */
  static refused(status: number, body: unknown): ApiFailure {
    const entries = typeof body === "object" && body !== null ? Object.entries(body) : [];
    const fields = Object.fromEntries(entries.map(([field, value]) => [field, texts(value)]));
    return new ApiFailure("refused", texts(fields).join(" ") || `The server refused (${status}).`, fields);
  }
}

function texts(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(texts) : [];
}

/** Narrows a caught error. Anything else is a bug, and is thrown on. */
export function asFailure(error: unknown): ApiFailure {
  if (error instanceof ApiFailure) return error;
  throw error;
}
