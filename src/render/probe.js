// Runs in a tab before each page's own scripts. settle.ts asks it what the page is doing, and for the DOM.
(() => {
  if (window !== top || !location.protocol.startsWith('http')) return;

  /** A longer timer is more likely to refresh, hide or track something than to fill the page. */
  const MAX_AWAITED_MS = 3000;
  /** A callback that has run this often and this long while the page has not grown is a poll or an animation. */
  const MAX_IDLE_RUNS = 3;
  const MAX_IDLE_MS = 500;
  const WORKER_WAIT_MS = 2000;

  // The page may replace any of these.
  const { setTimeout, clearTimeout, requestAnimationFrame, Promise: NativePromise, scheduler } = window;
  const { toString: sourceOf } = Function.prototype;

  const timers = new Map();
  const idleRuns = new Map();
  const shadowRoots = new Set();
  let changes = 0;
  let measuredAt = -1;
  let peakSize = 0;

  // The tab has shown other pages.
  window.name = '';
  try {
    sessionStorage.clear();
  } catch {
    // A sandboxed page has none.
  }

  const observer = new MutationObserver(() => changes++);
  const observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true });
  observe(document);

  /** A proxy keeps the function's name, length and native look. */
  function wrap(owner, name, apply) {
    owner[name] = new Proxy(owner[name], { apply });
  }

  for (const name of ['setTimeout', 'setInterval']) {
    wrap(window, name, (start, _, [handler, delayMs, ...rest]) => {
      const isFunction = typeof handler === 'function';
      const source = isFunction ? sourceOf.call(handler) : String(handler);
      // Every promise's `resolve` and every bound function read alike, so the delay helps to tell them apart.
      const key = `${delayMs} ${source}`;
      const run = (...values) => {
        if (name === 'setTimeout') timers.delete(id);
        idleRuns.set(key, (idleRuns.get(key) ?? 0) + 1);
        // biome-ignore lint/security/noGlobalEval: it is what a timer does with text
        return isFunction ? handler.apply(window, values) : window.eval(source);
      };
      const id = start(run, delayMs, ...rest);
      timers.set(id, { key, delayMs: Math.max(Number(delayMs) || 0, 10) });
      return id;
    });
  }
  for (const name of ['clearTimeout', 'clearInterval']) {
    wrap(window, name, (clear, _, [id]) => {
      timers.delete(Number(id));
      clear(id);
    });
  }

  /** A worker's computing cannot be seen, so its next message is awaited as a timer would be. */
  function awaitMessage(worker) {
    const id = window.setTimeout(() => {}, WORKER_WAIT_MS);
    for (const type of ['message', 'error'])
      worker.addEventListener(type, () => window.clearTimeout(id), { once: true });
    return worker;
  }
  wrap(Worker.prototype, 'postMessage', (post, worker, values) => post.apply(awaitMessage(worker), values));
  window.Worker = new Proxy(Worker, { construct: (...values) => awaitMessage(Reflect.construct(...values)) });

  wrap(Element.prototype, 'attachShadow', (attach, host, values) => {
    const root = attach.apply(host, values);
    shadowRoots.add(root);
    observe(root);
    return root;
  });

  // about:blank and blob: need no request, so they would replace the page unseen. Going back leads to the first.
  window.navigation?.addEventListener('navigate', (event) => {
    if (!event.destination.url.startsWith('http')) event.preventDefault();
  });
  for (const name of ['back', 'go']) wrap(History.prototype, name, () => {});

  function measure() {
    if (measuredAt === changes) return;
    measuredAt = changes;
    let size = 0;
    for (const root of [document.documentElement, ...shadowRoots]) {
      if (root) size += root.querySelectorAll('*').length + root.textContent.length;
    }
    if (size <= peakSize) return;
    peakSize = size;
    idleRuns.clear();
  }

  function isAwaited({ key, delayMs }) {
    const runs = idleRuns.get(key) ?? 0;
    return delayMs <= MAX_AWAITED_MS && (runs < MAX_IDLE_RUNS || runs * delayMs < MAX_IDLE_MS);
  }

  /** Resolves once `schedule` calls back, which on a page that never rests it may not. */
  const after = (schedule, limitMs) =>
    new NativePromise((resolve) => {
      const id = setTimeout(resolve, limitMs);
      schedule(() => resolve(clearTimeout(id)));
    });

  /** A copy of what is displayed: open shadow roots in place of their hosts' children, and those in their slots. */
  function flatten(node, inert) {
    if (node.localName === 'template') return inert.importNode(node, true);
    // The copy's document runs no scripts, and would write this one's markup as text.
    if (node.localName === 'noscript') return inert.importNode(node, false);
    const isSlot = node.localName === 'slot' && node.getRootNode() !== document;
    const copy = isSlot ? inert.createDocumentFragment() : inert.importNode(node, false);
    const assigned = isSlot ? node.assignedNodes() : [];
    for (const child of assigned.length > 0 ? assigned : (node.shadowRoot ?? node).childNodes) {
      copy.appendChild(flatten(child, inert));
    }
    return copy;
  }

  function serialise(url) {
    let root = document.documentElement;
    if (!root) return '';
    // After `pushState`, relative links no longer start from the URL that was fetched.
    const hasMoved = new URL('.', location.href).href !== new URL('.', url).href && !root.querySelector('base[href]');
    const hasShadows = [...root.querySelectorAll('*')].some((element) => element.shadowRoot);
    if (hasMoved || hasShadows || document.contentType !== 'text/html') {
      const inert = document.implementation.createHTMLDocument();
      root = flatten(root, inert);
      const base = Object.assign(inert.createElement('base'), { href: location.href });
      if (hasMoved) root.querySelector('head')?.prepend(base);
    }
    return (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '') + root.outerHTML;
  }

  const probe = {
    async look() {
      await after(requestAnimationFrame, 100);
      // A background task runs only when no other is due, such as the next slice of a concurrent render.
      await after((resolve) => scheduler.postTask(resolve, { priority: 'background' }), 250);
      measure();
      return {
        isLoaded: document.readyState === 'complete',
        changes,
        peakSize,
        hasTimers: timers.size > 0,
        awaitsTimer: [...timers.values()].some(isAwaited),
      };
    },
    read(url, maxLength) {
      const html = serialise(url);
      return html.length > maxLength ? null : html.toWellFormed();
    },
  };
  Object.defineProperty(window, '__antcrawl', { value: probe });
})();
