import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Loads a package when it is first needed, so that the emulator starts without waiting for it. */
export function onFirstUse<Package>(name: string): () => Package {
  let loaded: Package | undefined;
  return () => (loaded ??= require(name) as Package);
}
