const MAX_REMEMBERED = 10_000;

const CAUSES = {
  left: 'it left',
  'timed-out': 'it timed out',
  replaced: 'a newer consumer took its group.instance.id',
  'group-reset': 'the group was reset',
  dissolved: 'the emulator was reset or stopped',
};

export type Departure = keyof typeof CAUSES;

/** Why the latest members went. It outlasts their groups, since a member finds out only at its next request. */
export class Departures {
  readonly #byMember = new Map<string, Departure>();

  note(memberId: string, departure: Departure): void {
    this.#byMember.set(memberId, departure);
    const [oldest = ''] = this.#byMember.keys();
    if (this.#byMember.size > MAX_REMEMBERED) this.#byMember.delete(oldest);
  }

  explain(memberId: string): string {
    const departure = this.#byMember.get(memberId);
    const cause = departure
      ? CAUSES[departure]
      : 'it has not joined since the emulator started, or went long ago';
    return `"${memberId}" is not in the group: ${cause}. It must join again.`;
  }
}
