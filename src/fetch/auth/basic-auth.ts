import { unescape as percentDecode } from 'node:querystring';

export interface Credentials {
  name: string;
  password: string;
}

/** The `user:password` of a URL, if it has one. */
export function credentialsOf({ username, password }: URL): Credentials | undefined {
  return username || password ? { name: percentDecode(username), password: percentDecode(password) } : undefined;
}

/** The value of an `Authorization` header. */
export function basicAuth({ name, password }: Credentials): string {
  return `Basic ${Buffer.from(`${name}:${password}`).toString('base64')}`;
}
