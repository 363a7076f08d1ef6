import { type Prediction, terminalText, type Variables } from '@headway/common';
import { type SavedBoard, savedBoards } from '@headway/simulator';

const SETTING_OF_KIND = { mode: 'TFL_MODE', line: 'TFL_LINES', stoppoint: 'TFL_STOPS' };

/** What the demo must know of a folder of saved boards before it plays them. */
export interface Recording {
  fileCount: number;
  /** The settings that poll the feeds which were recorded. */
  variables: Variables;
  /** The most boards that one feed has. */
  polls: number;
  /** Of one board from each feed. */
  boardBytes: number;
  isSimulated: boolean;
}

export function inspectRecording(dir: string): Recording {
  const files = savedBoards(dir);
  const [first] = files;
  const stranger = files.find(({ address }) => address?.kind !== first?.address?.kind);
  if (stranger) {
    const names = terminalText(`${first?.name} and ${stranger.name}`);
    throw new Error(`${names} are of different recordings. Give each recording a folder of its own.`);
  }

  const feeds = new Map<string, { polls: number; boardBytes: number }>();
  const rowsAreSimulated = new Set<boolean>();
  for (const file of files) {
    const ids = file.address?.ids.join() ?? '';
    const feed = feeds.get(ids) ?? { polls: 0, boardBytes: 0 };
    feeds.set(ids, feed);
    // `record` saves only what is a board, and a day of its files would take minutes to read.
    if (feed.polls++ > 0 && file.address) continue;
    const { rows, sizeBytes } = checked(file);
    feed.boardBytes = Math.max(feed.boardBytes, sizeBytes);
    for (const row of rows) rowsAreSimulated.add(row?.currentLocation === 'Simulated');
  }
  return {
    fileCount: files.length,
    variables: first?.address ? { [SETTING_OF_KIND[first.address.kind]]: [...feeds.keys()].join() } : {},
    polls: Math.max(...[...feeds.values()].map(({ polls }) => polls)),
    boardBytes: [...feeds.values()].reduce((sum, { boardBytes }) => sum + boardBytes, 0),
    isSimulated: rowsAreSimulated.has(true) && !rowsAreSimulated.has(false),
  };
}

/** The producer would refuse a file that is no board too, but it cannot name it. */
function checked(file: SavedBoard): { rows: (Prediction | null)[]; sizeBytes: number } {
  const board = file.read();
  try {
    const rows = board.rows();
    if (!Array.isArray(rows)) throw new Error('its JSON is not a list');
    return { rows, sizeBytes: board.json.length };
  } catch (cause) {
    const reason = terminalText((cause as Error).message);
    throw new Error(`${file.path} must hold a JSON list of predictions, saved as UTF-8: ${reason}`, {
      cause,
    });
  }
}
