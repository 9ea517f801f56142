import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const SAMPLE_MS = 25;
const KEPT_OUTPUT_CHARACTERS = 100_000;

/** A proxy would be timed in place of the loopback server, and Node reads extra certificates at every start. */
const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/_proxy$|^NODE_EXTRA_CA_CERTS$/i.test(name)),
);

const running = new Set();
process.on('exit', () => {
  for (const child of running) child.kill();
});

/**
 * Starts a command. `exit` gives its code, its output, its wall time, and the peak of its own memory: RssAnon, which
 * leaves out mapped files such as the state. It rejects unless the code or signal is among `endings`.
 */
export function start({ command: [program, ...args], env, endings = [0], limitSeconds }, cwd) {
  const startedMs = performance.now();
  const child = spawn(program, args.map(String), {
    cwd,
    env: { ...ENVIRONMENT, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: limitSeconds && limitSeconds * 1000,
    killSignal: 'SIGKILL',
  });
  running.add(child);
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] = (output[name] + text).slice(-KEPT_OUTPUT_CHARACTERS);
    });
  }
  let peakBytes = 0;
  const sampler = setInterval(() => {
    peakBytes = Math.max(peakBytes, ownBytes(child.pid));
  }, SAMPLE_MS);

  const exit = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => {
      const seconds = (performance.now() - startedMs) / 1000;
      clearInterval(sampler);
      running.delete(child);
      if (endings.includes(code ?? signal)) return resolve({ code, seconds, peakBytes, ...output });
      const said = (output.stderr || output.stdout).slice(-600).trim();
      reject(new Error(`ended with ${code ?? signal} after ${seconds.toFixed(1)} s\n${said}`));
    });
  });
  // A caller may be busy with something else when the command fails, and will hear of it from `exit` later.
  exit.catch(() => {});
  return { child, exit, isRunning: () => running.has(child) };
}

function ownBytes(pid) {
  try {
    return Number(/^RssAnon:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1] ?? 0) * 1024;
  } catch {
    return 0;
  }
}

/** Tries `attempt` until it gives a truthy value. A throw counts as "not yet". */
export async function until(what, attempt, { everyMs = 50, limitMs = 60_000 } = {}) {
  const deadlineMs = performance.now() + limitMs;
  let cause;
  while (performance.now() < deadlineMs) {
    try {
      const value = await attempt();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    await sleep(everyMs);
  }
  throw new Error(`Waited in vain for ${what}`, { cause });
}

/** The command as it would be typed into a shell. */
export function commandLine({ command, env = {} }) {
  const quoted = (word) => (/^[\w./:=@,-]+$/.test(word) ? word : `'${String(word).replaceAll("'", "'\\''")}'`);
  return [...Object.entries(env).map(([name, value]) => `${name}=${quoted(value)}`), ...command.map(quoted)].join(' ');
}
