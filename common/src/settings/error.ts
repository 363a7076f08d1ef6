/** Settings that only a person can mend. Each problem starts with the variable or file at fault. */
export class SettingsError extends Error {
  override readonly name = 'SettingsError';
  /** sysexits' EX_CONFIG. */
  readonly exitCode = 78;

  constructor(readonly problems: string[]) {
    super(['Bad settings:', ...problems].join(problems.length > 1 ? '\n  ' : ' '));
  }
}
