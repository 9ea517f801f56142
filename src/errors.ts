/** What kind of fault a {@link CrawlError} is. Codes are stable; messages are not. */
export const ERROR_CODES = [
  'INVALID_OPTIONS',
  'INVALID_URL',
  'DNS',
  'CONNECTION',
  'CONNECT_TIMEOUT',
  'IDLE_TIMEOUT',
  'TIMEOUT',
  'TLS',
  'PROXY',
  'PROTOCOL',
  'TRUNCATED',
  'TOO_LARGE',
  'WRONG_TYPE',
  'TOO_MANY_REDIRECTS',
  'HTTP_STATUS',
  'PRIVATE_ADDRESS',
  'ROBOTS_UNREACHABLE',
  'ROUTE',
  'STATE',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export interface ErrorDetails {
  cause?: unknown;
  url?: string;
  status?: number;
  sent?: boolean;
}

/** The one error class. Its message names the URL and, where there is one, the mend. */
export class CrawlError extends Error {
  override readonly name = 'CrawlError';
  readonly code: ErrorCode;
  /** The URL that was being fetched. */
  readonly url: string | undefined;
  /** The response's status, if one arrived. */
  readonly status: number | undefined;
  /** Whether the request may have reached the server. */
  readonly sent: boolean;

  constructor(
    code: ErrorCode,
    message: string,
    { cause, url, status, sent = status !== undefined }: ErrorDetails = {},
  ) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.url = url;
    this.status = status;
    this.sent = sent;
  }
}

/** The message of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
