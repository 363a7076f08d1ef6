import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';

interface Heading {
  title: string;
  about?: ComponentChildren;
  /** The actions, shown at the right. */
  children?: ComponentChildren;
}

export function PageHeader({ title, about, children }: Heading) {
  useEffect(() => {
    document.title = `${title} · Headway`;
  }, [title]);
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        <p>{about}</p>
      </div>
      <div class="actions">{children}</div>
    </header>
  );
}

export function Card(props: Heading & { actions?: ComponentChildren }) {
  return (
    <section class="card" aria-label={props.title}>
      <header class="heading">
        <div>
          <h2>{props.title}</h2>
          {props.about && <p>{props.about}</p>}
        </div>
        <div class="actions">{props.actions}</div>
      </header>
      {props.children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <div>{children}</div>
    </div>
  );
}

export function Problem({ error }: { error?: string }) {
  if (!error) return null;
  return (
    <p class="problem" role="alert">
      {error}
    </p>
  );
}
