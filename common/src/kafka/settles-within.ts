/** Whether the work is done within a time. It goes on either way, and its failure in that time is thrown. */
export function settlesWithin(work: Promise<unknown>, timeMs: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, timeMs, false);
    work.then(() => resolve(true), reject).finally(() => clearTimeout(timer));
  });
}
