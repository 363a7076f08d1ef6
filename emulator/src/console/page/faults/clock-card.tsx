import { type Overview, post } from '../api.ts';
import { duration } from '../format.ts';
import { ActionButton, DialogButton } from '../parts/buttons.tsx';
import { Card } from '../parts/layout.tsx';

/** Enough to end a reservation, a cursor's life, and the shortest retention. */
const STEPS_MS = [30_000, 5 * 60_000, 3_600_000, 24 * 3_600_000];

export function ClockCard({ overview: { nowMs, clockOffsetMs } }: { overview: Overview }) {
  return (
    <Card
      title="Clock"
      about="Cursors, reservations, retention and rate limits follow it. Only a reset moves it back."
      actions={
        <DialogButton
          label="Reset the emulator"
          tone="quiet"
          title="Reset the emulator?"
          submit="Delete everything"
          isDestructive
          onSubmit={() => post('reset', {})}
        >
          <p>
            Every message, group, stream, pool and fault goes, and the clock returns to real time. The streams
            that it was started with come back empty.
          </p>
        </DialogButton>
      }
    >
      <div class="toolbar">
        <p class="clock">
          <strong>
            {new Date(nowMs).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'medium' })}
          </strong>
          <span class={clockOffsetMs > 0 ? 'badge warn' : 'badge'}>
            {clockOffsetMs > 0 ? `${duration(clockOffsetMs)} ahead` : 'real time'}
          </span>
        </p>
        <div class="actions">
          {STEPS_MS.map((advanceMs) => (
            <ActionButton key={advanceMs} action={() => post('clock', { advanceMs })}>
              + {duration(advanceMs)}
            </ActionButton>
          ))}
        </div>
      </div>
    </Card>
  );
}
