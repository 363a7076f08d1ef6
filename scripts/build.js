// Bundles the workspaces into dist/, which is what the package ships. Third-party code stays outside.
import { readFile, rm } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { tsImport } from 'tsx/esm/api';

const root = new URL('..', import.meta.url);
const manifest = JSON.parse(await readFile(new URL('package.json', root), 'utf8'));

// From source, the console's page is bundled when it is first asked for. The package holds the result instead.
const prebuiltPage = {
  name: 'prebuilt-page',
  setup: (bundler) =>
    bundler.onLoad({ filter: /console[\\/]bundle-page\.ts$/ }, async ({ path }) => {
      const { bundlePage } = await tsImport(pathToFileURL(path).href, import.meta.url);
      return { contents: `export const bundlePage = async () => (${JSON.stringify(await bundlePage())});` };
    }),
};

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
  plugins: [prebuiltPage],
  logLevel: 'warning',
});
