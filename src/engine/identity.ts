import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { WorkerInfo } from '../store/store.ts';

const HAS_PROC = existsSync('/proc/self/ns/pid');

/** Containers can share a host name and a kernel, and still not see each other's processes. */
function machine(): string {
  if (!HAS_PROC) return hostname();
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
  return `${hostname()} ${boot} ${readlinkSync('/proc/self/ns/pid')}`;
}

export function newWorker(leaseMs: number): WorkerInfo {
  const id = `${hostname().replace(/[^\w.-]/g, '')}-${process.pid}-${randomBytes(3).toString('hex')}`;
  return { id, machine: machine(), pid: process.pid, leaseMs };
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A killed process still takes signals until its parent has collected it.
    return !(HAS_PROC && /\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

export function onThisMachine(workers: WorkerInfo[]): WorkerInfo[] {
  const here = machine();
  return workers.filter((worker) => worker.machine === here);
}

/** The ids of the workers on this machine whose process has ended. */
export function deadAmong(workers: WorkerInfo[]): string[] {
  return onThisMachine(workers).flatMap(({ id, pid }) => (isRunning(pid) ? [] : id));
}
