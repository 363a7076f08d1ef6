import type { AttemptView, SettingsObject } from '../../api.ts';

/** What the delivery log says of one offset, for one group in one partition. */
export interface Answer {
  headline: string;
  steps: { attempt: AttemptView; ending: string }[];
}

/** `attempts` are all those whose range holds the offset, oldest first. */
export function answersFor(
  offset: number,
  attempts: AttemptView[],
  mode: SettingsObject['delivery_log_mode'],
): Answer[] {
  const stories = new Map<string, AttemptView[]>();
  for (const attempt of attempts) {
    const { group, partition } = attempt;
    const subject = `In partition ${partition}, ${group} got offset ${offset}`;
    const story = stories.get(subject) ?? [];
    story.push(attempt);
    stories.set(subject, story);
  }
  return [...stories].map(([subject, story]) => ({
    // A log of failures forgets the delivery that was committed, so its count may be short.
    headline: `${subject} ${mode === 'failures' ? 'at least ' : ''}${times(story.length)}`,
    steps: story.map((attempt, index) => ({
      attempt,
      ending: endingOf(attempt, index === story.length - 1, mode),
    })),
  }));
}

function times(count: number): string {
  return ['once', 'twice', 'three times'][count - 1] ?? `on ${count} occasions`;
}

function endingOf({ outcome, explanation }: AttemptView, isLast: boolean, mode: string): string {
  if (outcome === 'pending')
    return explanation ? `${explanation} So it is not committed yet.` : 'It has not been committed yet.';
  if (outcome === 'succeeded') {
    return isLast
      ? 'It was committed.'
      : 'It was committed, but then the group was reset, or a member went back.';
  }
  if (!isLast) return `${explanation} So it was delivered again.`;
  return mode === 'failures'
    ? `${explanation} If it came again and was committed, this log of failures does not show that.`
    : `${explanation} It has not been delivered again yet.`;
}
