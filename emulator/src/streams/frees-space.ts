import type { Change } from '../log/index.ts';
import type { Stream } from './catalog/resources.ts';
import type { CatalogLedger, CatalogTables } from './stored.ts';

/** Whether a change to the catalog can lead to files being removed, and so must work on a full disk. */
export function freesSpace(change: Change<CatalogTables>, ledger: CatalogLedger): boolean {
  if (change.table === 'streams') {
    const before = ledger.table('streams').get(change.key);
    return before !== undefined && change.value !== undefined && keepsLess(change.value, before);
  }
  // A deletion leaves a discard, a reset makes a new secret, and a later clock makes messages due.
  return change.table === 'discards' || change.table === 'secrets' || change.table === 'clock';
}

function keepsLess({ settings: after }: Stream, { settings: before }: Stream): boolean {
  return (
    (after.retentionSec || Infinity) < (before.retentionSec || Infinity) ||
    (after.mayDropUncommitted && !before.mayDropUncommitted)
  );
}
