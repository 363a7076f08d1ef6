import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { VARIABLE_NAMES } from '@headway/common';
import { expect, test } from 'vitest';
import { COMMAND } from '../../testing/headway.ts';

const checkout = fileURLToPath(new URL('../..', import.meta.url));
const read = (path) => readFileSync(join(checkout, path), 'utf8');
const manifest = JSON.parse(read('package.json'));
const manual = readdirSync(join(checkout, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const pages = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...manual];

const FENCED = /^ *```(\w*)\n([\s\S]*?)^ *```/gm;
const proseOf = (page) => read(page).replace(FENCED, '');

function linksOf(page) {
  return [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, target, anchor]) => ({
    path: target ? relative(checkout, join(checkout, dirname(page), target)) : page,
    anchor,
  }));
}

/** As GitHub makes them from headings. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** The lines of shell blocks, and the code within sentences. */
function commandLinesOf(page) {
  const blocks = [...read(page).matchAll(FENCED)].filter(([, language]) => language === 'sh');
  return [
    ...blocks.flatMap(([, , code]) => code.replaceAll('\\\n', '').split('\n')),
    ...[...proseOf(page).matchAll(/`([^`]+)`/g)].map(([, code]) => code),
  ];
}

/** Each command, such as `groups reset`, with the flags that its help lists. */
function flagsByCommand(words = []) {
  const help = execFileSync(process.execPath, [COMMAND, ...words, '--help'], { encoding: 'utf8' });
  const flags = [...help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => flag);
  const [, list = ''] = /^Commands:\n([\s\S]*?)(?:\n\n|$(?!\n))/m.exec(help) ?? [];
  const children = [...list.matchAll(/^ {2}(?!help)(\w+)/gm)].map(([, name]) => [...words, name]);
  return new Map([[words.join(' '), flags], ...children.flatMap((child) => [...flagsByCommand(child)])]);
}

const commands = flagsByCommand();

test.for(pages)('every link in %s leads to a file and a heading', (page) => {
  const broken = linksOf(page).filter(
    ({ path, anchor }) => !existsSync(join(checkout, path)) || (anchor && !anchorsOf(path).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test('the README links to every page, and only to what the package ships', () => {
  const paths = linksOf('README.md').map(({ path }) => path);
  const shipped = [...manifest.files, 'README.md', 'LICENSE'];
  expect(manual.filter((page) => !paths.includes(page))).toEqual([]);
  expect(paths.filter((path) => !shipped.includes(path.split('/')[0]))).toEqual([]);
});

test.for(pages)('every command, flag and script in %s exists', (page) => {
  const unknown = commandLinesOf(page).flatMap((line) => {
    const [, script] = /\bnpm run ([\w:]+)/.exec(line) ?? [];
    if (script) return script in manifest.scripts ? [] : [line];

    const call = line.replace('npm start --', 'headway demo').replace(/--dotenv \S+ ?/, '');
    const [, words] = /(?:^|[\s(])(?<!--group )headway ([a-z].*?)(?: [|&<>#;]| -- | 2>|$)/.exec(call) ?? [];
    if (!words) return [];
    const command = [...commands.keys()].findLast((name) => `${words} `.startsWith(`${name} `));
    const flags = words.match(/(?<=[\s[])--[\w-]+/g) ?? [];
    return command && flags.every((flag) => commands.get(command).includes(flag)) ? [] : [line];
  });
  expect(unknown).toEqual([]);
});

test('the manual names every flag and setting', () => {
  const named = new Set(manual.flatMap((page) => read(page).match(/[\w-]+/g)));
  const names = [...[...commands.values()].flat(), ...VARIABLE_NAMES];
  expect(names.filter((name) => !named.has(name) && !['--help', '--version'].includes(name))).toEqual([]);
});
