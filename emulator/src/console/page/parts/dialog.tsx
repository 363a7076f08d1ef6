import type { ComponentChildren } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Tone } from './buttons.tsx';
import { Form, type Handler, Submit } from './form.tsx';

/** A destructive button waits this long, which is more than the two clicks of a double click take. */
const ARMING_MS = 700;

interface DialogProps {
  title: string;
  /** Without one, the dialog only explains. */
  submit?: string;
  busy?: string;
  isDestructive?: boolean;
  onSubmit: Handler;
  children: ComponentChildren;
}

/** Escape only hides a dialog that has `kept` what was typed. */
type DialogState = 'open' | 'kept' | 'closed';

/** The browser's own dialog holds the focus, closes on Escape and hands the focus back. */
function Dialog(props: DialogProps & { state: DialogState; onClose(isEscape: boolean): void }) {
  const { state, title, submit, busy, isDestructive = false } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [isArmed, setIsArmed] = useState(!isDestructive);
  useLayoutEffect(() => {
    if (state === 'open') dialog.current?.showModal();
  }, [state]);
  useEffect(() => {
    const timer = setTimeout(() => setIsArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);

  const finish = () => (dialog.current?.open ? dialog.current.close('finished') : props.onClose(false));
  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onClose={({ currentTarget }) => props.onClose(currentTarget.returnValue !== 'finished')}
      // The rest of a double click lands on whatever has opened under the pointer.
      onClickCapture={(event) => {
        if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return;
        event.preventDefault();
        event.stopPropagation();
      }}
    >
      <Form class="stack" onSubmit={(fields) => Promise.resolve(props.onSubmit(fields)).then(finish)}>
        <h2 id={titleId}>{title}</h2>
        {props.children}
        <div class="actions">
          {/* With the focus here, a second Enter destroys nothing. */}
          <button type="button" autofocus={isDestructive} onClick={finish}>
            {submit ? 'Cancel' : 'Close'}
          </button>
          {submit && (
            <Submit tone={isDestructive ? 'danger' : 'primary'} busy={busy} disabled={!isArmed}>
              {submit}
            </Submit>
          )}
        </div>
      </Form>
    </dialog>
  );
}

export function DialogButton({ label, tone, ...props }: DialogProps & { label: string; tone?: Tone }) {
  const [state, setState] = useState<DialogState>('closed');
  const onClose = (isEscape: boolean) => setState(isEscape && !props.isDestructive ? 'kept' : 'closed');
  return (
    <>
      <button type="button" class={tone} onClick={() => setState('open')}>
        {label}
      </button>
      {state !== 'closed' && <Dialog {...props} state={state} onClose={onClose} />}
    </>
  );
}

interface Question {
  title: string;
  submit: string;
  /** What would be lost. With none, there is nothing to ask. */
  losses: string[];
}

/** For an action that destroys only at times. `dialog` is to be rendered outside any form. */
export function useConfirmation() {
  const [asked, setAsked] = useState<Question & { answer(isConfirmed: boolean): void }>();
  const isConfirmed = useRef(false);
  const confirm = async (question: Question) => {
    isConfirmed.current = false;
    return (
      question.losses.length === 0 || new Promise<boolean>((answer) => setAsked({ ...question, answer }))
    );
  };
  const dialog = asked && (
    <Dialog
      state="open"
      title={asked.title}
      submit={asked.submit}
      isDestructive
      onSubmit={() => {
        isConfirmed.current = true;
      }}
      onClose={() => {
        setAsked(undefined);
        asked.answer(isConfirmed.current);
      }}
    >
      {asked.losses.map((loss) => (
        <p key={loss}>{loss}</p>
      ))}
    </Dialog>
  );
  return { confirm, dialog };
}
