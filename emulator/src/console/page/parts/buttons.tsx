import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { useAction } from '../state/loading.ts';
import { Problem } from './layout.tsx';

const COPIED_NOTE_MS = 1500;

export type Tone = 'primary' | 'danger' | 'quiet';

export function ActionButton(props: { tone?: Tone; action(): unknown; children: ComponentChildren }) {
  const { run, error, isBusy } = useAction();
  return (
    <>
      <button type="button" class={props.tone} aria-busy={isBusy} onClick={() => run(props.action)}>
        {props.children}
      </button>
      <Problem error={error} />
    </>
  );
}

export function CopyButton({ text }: { text: string }) {
  const [isCopied, setIsCopied] = useState(false);
  const copy = async () => {
    if (!isSecureContext)
      throw new Error('The browser copies only on localhost or HTTPS: select the text instead.');
    await navigator.clipboard.writeText(text);
    setIsCopied(true);
    setTimeout(() => setIsCopied(false), COPIED_NOTE_MS);
  };
  return <ActionButton action={copy}>{isCopied ? 'Copied' : 'Copy'}</ActionButton>;
}
