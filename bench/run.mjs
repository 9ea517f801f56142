// Runs the benchmark. Tables go to stdout as Markdown, and progress to stderr.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { commandLine } from './harness/command.mjs';
import { isOurs } from './harness/contenders.mjs';
import { measure } from './harness/measure.mjs';
import { WORK } from './harness/paths.mjs';
import { machine, table } from './harness/report.mjs';
import { build, installPeers, missingPackages } from './harness/set-up.mjs';
import { WORKLOADS } from './workloads/all.mjs';

const USAGE = `Usage: npm run bench -- [workload... | all] [options]

  --runs N     repeats, of which the median counts (default 3); what is slow runs once
  --scale X    a share of the full size, such as 0.05, for a trial
  --only NAME  only contenders whose name starts with this, such as antcrawl (repeatable)
  --serve      keep one workload's servers up and print our command lines, for profiling

Workloads (* runs only when named, or with "all"):
${Object.entries(WORKLOADS)
  .map(([name, { title, long }]) => `  ${`${name}${long ? ' *' : ''}`.padEnd(12)} ${title}`)
  .join('\n')}`;

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      runs: { type: 'string', default: '3' },
      scale: { type: 'string', default: '1' },
      only: { type: 'string', multiple: true },
      serve: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  const [runs, scale] = [Number(values.runs), Number(values.scale)];
  const all = Object.keys(WORKLOADS);
  const named = positionals.includes('all') ? all : positionals;
  const names = named.length > 0 ? named : all.filter((name) => !WORKLOADS[name].long);
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) throw new Error(`There is no workload "${unknown}"`);
  if (!Number.isInteger(runs) || runs < 1) throw new Error('--runs takes a whole number from 1');
  if (!(scale > 0 && scale <= 1)) throw new Error('--scale takes a number above 0, up to 1');
  if (values.serve && names.length !== 1) throw new Error('--serve takes one workload');
  return { ...values, runs, scale, names };
}

async function run(name, { runs, scale, only, serve }) {
  const workload = WORKLOADS[name];
  const folder = mkdtempSync(join(WORK, `${name}-`));
  const cleanUps = [];
  const removeFolder = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  process.once('exit', removeFolder);
  try {
    const { contenders, columns, note } = await workload.setUp({
      folder,
      scale,
      scaled: (size) => Math.ceil(size * scale),
      defer: (cleanUp) => cleanUps.unshift(cleanUp),
    });
    if (serve) return await serveUntilInterrupted(contenders.filter(isOurs));
    const isChosen = ({ name }) => only?.some((start) => name.toLowerCase().startsWith(start.toLowerCase())) ?? true;
    const results = await measure(contenders.filter(isChosen), { runs, folder });
    const faults = results.filter(({ fault }) => fault).map(({ name, fault }) => `**${name} failed:** ${fault}`);
    if (faults.length > 0) process.exitCode = 1;
    const measured = results.filter(({ fault }) => !fault);
    console.log(
      `${[`### ${workload.title}`, note, table(columns, measured), ...faults].filter(Boolean).join('\n\n')}\n`,
    );
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
    process.off('exit', removeFolder);
    removeFolder();
  }
}

async function serveUntilInterrupted(contenders) {
  for (const contender of contenders) console.log(`# ${contender.name}\n${commandLine(contender)}\n`);
  console.error(`Serving until Ctrl-C (process ${process.pid}). Add --fresh to crawl a state again.`);
  await once(process, 'SIGINT');
}

let options;
try {
  options = readArguments();
} catch (error) {
  refuse(`${error.message}\n\n${USAGE}`);
}
if (options.help) {
  console.log(USAGE);
  process.exit();
}
if (process.platform !== 'linux') refuse('The benchmark needs Linux, for /proc and for all of 127.0.0.0/8.');
const missing = missingPackages(options.names.flatMap((name) => WORKLOADS[name].needs ?? []));
if (missing.length > 0)
  refuse(`Some programs or pages are missing. On Debian:\n  sudo apt-get install ${missing.join(' ')}`);

// Exiting runs the handlers that end child processes and remove scratch files.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
mkdirSync(WORK, { recursive: true });
installPeers();
build();
if (!options.serve) console.log(`${machine(options)}\n`);
for (const name of options.names) {
  console.error(`${name}:`);
  await run(name, options).catch((error) => {
    console.error(error);
    process.exitCode = 1;
  });
}
