import type { Store } from '../store/store.ts';

export interface Dashboard {
  url: string;
  close(): Promise<void>;
}

export async function serveDashboard(_store: Store, port: number): Promise<Dashboard> {
  return { url: `http://127.0.0.1:${port}/`, close: async () => {} };
}
