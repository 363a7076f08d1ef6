import { ArchiveFolder } from '../../consumer/src/archive/folder.ts';
import { temporaryFolder } from '../../testing/folder.ts';
import { buildReport, Database } from '../src/index.ts';

/** An archive of these values, made without a stream. */
export async function archiveOf(values, { dir = temporaryFolder(), gaps = [], partitionOf = () => 0 } = {}) {
  const folder = await ArchiveFolder.open(dir);
  for (const [offset, value] of values.entries()) {
    folder.add({
      partition: partitionOf(offset),
      offset,
      timestamp: 0,
      key: null,
      value: Buffer.from(value),
    });
  }
  await folder.finishRound({ topic: 'tfl-arrivals', ends: [], gaps });
  await folder.close();
  return dir;
}

/** An archive's report, with the arrivals that it rests on. */
export function reportOn(dir, selection = {}) {
  return Database.use(dir, selection, async (database) => ({
    ...(await buildReport(database)),
    arrivals: await database.query(
      `SELECT naptanId, vehicleId, arrivedAt FROM arrivals JOIN messages USING ("offset") ORDER BY arrivedAt, naptanId`,
    ),
  }));
}

export const START_SEC = Date.parse('2026-07-01T07:00Z') / 1000;
const instant = (sec) => new Date((START_SEC + sec) * 1000).toISOString();

/** A prediction's message. Times are in seconds from the start. */
export function predicted(vehicleId, saidSec, dueSec, fields = {}) {
  const place = { naptanId: 'A', lineId: 'N25', direction: 'inbound' };
  const times = { timestamp: instant(saidSec), expectedArrival: instant(dueSec) };
  return { predictionKey: vehicleId, operationType: 1, vehicleId, ...place, ...times, ...fields };
}

export const removed = (message, sec) => ({ ...message, operationType: 2, removedAt: instant(sec) });

/** Buses that are predicted twenty minutes ahead, and come on time. */
export function busesAt(times, fields = {}) {
  return times
    .flatMap((sec) => {
      const message = predicted(`${fields.lineId ?? ''}bus ${sec}`, sec - 1200, sec, fields);
      return [message, removed(message, sec + 40)];
    })
    .sort((a, b) => Date.parse(a.removedAt ?? a.timestamp) - Date.parse(b.removedAt ?? b.timestamp));
}

export const valuesOf = (messages) => messages.map((message) => JSON.stringify(message));
