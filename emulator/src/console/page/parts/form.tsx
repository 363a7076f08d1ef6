import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../state/loading.ts';
import { Problem } from './layout.tsx';

/** A form's fields by name. One that is empty is left out. */
export type Fields = Partial<Record<string, string>>;

export function fieldsOf(form: HTMLFormElement): Fields {
  return Object.fromEntries(
    [...new FormData(form)].flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
  );
}

export const numberIfGiven = (text?: string) => (text === undefined ? undefined : Number(text));

interface FormProps {
  class?: string;
  /** What it throws is shown below the fields, which keep what was typed. */
  onSubmit(fields: Fields): unknown;
  children: ComponentChildren;
}

export function Form(props: FormProps) {
  const { run, error, isBusy } = useAction();
  return (
    <form
      class={props.class}
      aria-busy={isBusy}
      onSubmit={(event) => {
        event.preventDefault();
        const fields = fieldsOf(event.currentTarget);
        run(() => props.onSubmit(fields));
      }}
    >
      {props.children}
      <Problem error={error} />
    </form>
  );
}

interface FieldProps {
  label: string;
  name: string;
  initial?: string | number;
  hint?: string;
}

/** Sets the value when `initial` changes. To set it at each render, once a second, would undo the user's. */
function useInitialValue<Control extends { value: string }>(initial: FieldProps['initial']) {
  const control = useRef<Control>(null);
  useLayoutEffect(() => {
    if (control.current && initial !== undefined) control.current.value = String(initial);
  }, [initial]);
  return control;
}

interface InputProps extends FieldProps {
  type?: 'text' | 'number' | 'search' | 'datetime-local';
  required?: boolean;
  disabled?: boolean;
  placeholder?: string;
  min?: number;
  max?: number;
}

export function Input({ label, hint, initial, type = 'text', ...attributes }: InputProps) {
  const id = useId();
  const input = useInitialValue<HTMLInputElement>(initial ?? '');
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        {...attributes}
        {...({ type } as { type: 'text' })}
        id={id}
        step={1}
        ref={input}
        autocomplete="off"
        spellcheck={false}
        aria-describedby={hint && `${id}-hint`}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface SelectProps extends FieldProps {
  options: readonly (readonly [value: string | number, label: string])[];
  onChange?(value: string): void;
}

export function Select({ label, name, hint, initial, options, onChange }: SelectProps) {
  const id = useId();
  const select = useInitialValue<HTMLSelectElement>(initial);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        name={name}
        ref={select}
        aria-describedby={hint && `${id}-hint`}
        onChange={(event) => onChange?.(event.currentTarget.value)}
      >
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}
