// Bundles the workspaces into dist/, which is what the package ships. Third-party code stays outside.
import { readFile, rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = new URL('..', import.meta.url);
const manifest = JSON.parse(await readFile(new URL('package.json', root), 'utf8'));

await rm(new URL('dist', root), { recursive: true, force: true });
await build({
  absWorkingDir: fileURLToPath(root),
  entryPoints: { headway: 'cli/src/main.ts', emulator: 'emulator/src/index.ts' },
  outdir: 'dist',
  bundle: true,
  // Each command's `import()` becomes a file of its own, so a command loads only what it needs.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }),
  logLevel: 'warning',
});
