import type { ComponentChildren } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { useAction } from '../state/loading.ts';
import { type Fields, Form } from './form.tsx';
import { Problem } from './layout.tsx';

const COPIED_NOTE_MS = 1500;

type Tone = 'primary' | 'danger' | 'quiet';

export function ActionButton(props: { tone?: Tone; action(): unknown; children: ComponentChildren }) {
  const { run, error } = useAction();
  return (
    <>
      <button type="button" class={props.tone} onClick={() => run(props.action)}>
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

interface DialogProps {
  label: string;
  tone?: Tone;
  title: string;
  submit: string;
  isDestructive?: boolean;
  onSubmit(fields: Fields): unknown;
  children: ComponentChildren;
}

/** A button that opens a form. The browser's own dialog holds the focus, closes on Escape and hands it back. */
export function DialogButton({ label, tone, title, submit, isDestructive, onSubmit, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [openings, setOpenings] = useState(0);
  const close = () => dialog.current?.close();
  return (
    <>
      <button type="button" class={tone} onClick={() => dialog.current?.showModal()}>
        {label}
      </button>
      <dialog ref={dialog} aria-labelledby={titleId} onClose={() => setOpenings(openings + 1)}>
        <Form
          key={openings}
          class="stack"
          onSubmit={(fields) => Promise.resolve(onSubmit(fields)).then(close)}
        >
          <h2 id={titleId}>{title}</h2>
          {children}
          <div class="actions">
            <button type="button" onClick={close}>
              Cancel
            </button>
            <button type="submit" class={isDestructive ? 'danger' : 'primary'}>
              {submit}
            </button>
          </div>
        </Form>
      </dialog>
    </>
  );
}
