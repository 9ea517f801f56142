import { lazy } from './load.ts';

export const VERSION: string = lazy<{ version: string }>('antcrawl/package.json')().version;
