import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Returns a function that loads a package when it is first called, so that a feature costs nothing until it is used. */
export function lazy<Module>(name: string): () => Module {
  let loaded: Module | undefined;
  return () => {
    loaded ??= require(name) as Module;
    return loaded;
  };
}
