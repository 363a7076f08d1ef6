/** When the focused control goes, such as a deleted row's button, the nearest thing that held it takes the focus. */
export function keepFocusNearby(root: HTMLElement): void {
  let lineage: HTMLElement[] = [];
  root.addEventListener('focusin', (event) => {
    lineage = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  new MutationObserver(() => {
    if (lineage[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const heir = lineage.find((element) => element.isConnected && element.matches('section, main'));
    heir?.setAttribute('tabindex', '-1');
    heir?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
