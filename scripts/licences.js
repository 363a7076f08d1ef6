import { readdir, readFile } from 'node:fs/promises';

/** The licence of each npm package that one of these paths lies in. Bundled code must carry them. */
export async function licencesOf(paths, root) {
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+\//.exec(path) ?? []));
  const notices = [...folders].sort().map(async (path) => {
    const folder = new URL(path, root);
    const read = (file) => readFile(new URL(file, folder), 'utf8');
    const { name, version, license } = JSON.parse(await read('package.json'));
    const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice|copyright)/i.test(file));
    return [`## ${name} ${version} (${license})`, ...(await Promise.all(files.map(read)))].join('\n\n');
  });
  return (await Promise.all(notices)).join('\n\n');
}
