/** Contents by relative path. */
export type Files = Record<string, string | Buffer>;

/**
 * A bash script, for standard input, that unpacks these folders in a private scratch folder and runs
 * a command there. Contents are base64 in here-documents, so no shell reads them and no process list shows them.
 */
export function uploadScript(folders: Record<string, Files>, command: string): string {
  const writes = Object.entries(folders).flatMap(([folder, files]) =>
    Object.entries(files).map(
      ([path, content]) =>
        `put ${shellWord(`${folder}/${path}`)} <<'-'\n${Buffer.from(content).toString('base64')}\n-`,
    ),
  );
  // bash runs nothing in braces before it has read them whole, so an upload that is cut off does nothing.
  return `{
set -e
umask 077
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
put() { mkdir -p "$(dirname "$1")"; base64 -d >"$1"; }
${writes.join('\n')}
${command} </dev/null
}
`;
}

function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
