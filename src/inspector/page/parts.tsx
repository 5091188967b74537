import type { ComponentChildren, VNode } from 'preact';
import { useContext, useEffect, useRef } from 'preact/hooks';
import { describeKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { DEFAULT_FLEET } from '../../model/node.ts';
import type { Listing, ObjectSummary, Page, Tone } from '../api.ts';
import { ConnectionContext } from './connection.ts';
import type { Answer } from './connection.ts';
import { adjust, currentPlace, linkTo } from './place.ts';
import { dated, objectWording } from './words.ts';

/** Each tone has a shape, so that none is told by colour alone. */
export const SHAPES: Readonly<Record<Tone, string>> = {
  good: 'M3 8.5l3.5 3.5L13 4.5',
  busy: 'M3 4l4 4-4 4M9 4l4 4-4 4',
  warn: 'M8 2l6.5 11.5h-13zM8 7v2M8 11.3v.1',
  bad: 'M4 4l8 8M12 4l-8 8',
  idle: 'M8 3a5 5 0 100 10A5 5 0 008 3',
};

export function Icon({ tone }: { tone: Tone }): VNode {
  return (
    <svg class={`icon ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[tone]} />
    </svg>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <span class={`badge ${tone}`}>
      <Icon tone={tone} />
      {children}
    </span>
  );
}

export function StateBadge(object: Pick<ObjectSummary, 'fate' | 'failing'>): VNode {
  const [tone, label] = objectWording(object);
  return <Badge tone={tone}>{label}</Badge>;
}

/** The shared fleet goes without saying. */
export function FleetTag({ fleet = DEFAULT_FLEET }: { fleet: string | undefined }): VNode | null {
  return fleet === DEFAULT_FLEET ? null : <span class="tag">fleet {fleet}</span>;
}

export function ObjectLink({ object }: { object: ObjectKey }): VNode {
  return <a href={linkTo('fallback', { object })}>{describeKey(object)}</a>;
}

/** A time of day would pass for one of the day that is shown, so any other has its date. */
export function When({ at, precise }: { at: number; precise?: boolean }): VNode {
  const { session } = useContext(ConnectionContext);
  return <>{dated(at, currentPlace().at ?? session?.to ?? at, precise)}</>;
}

export function Card(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <section class="card" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.aside && <div class="aside">{props.aside}</div>}
      </header>
      {props.children}
    </section>
  );
}

export function Table(props: { head: readonly string[]; class?: string; children: ComponentChildren }): VNode {
  const { head, children } = props;
  return (
    <div class="scroll">
      <table class={props.class}>
        <thead>
          <tr>
            {head.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function More({ of: { total, items } }: { of: Listing<unknown> }): VNode | null {
  return total > items.length ? <p class="note">and {(total - items.length).toLocaleString('en')} more</p> : null;
}

/** Turns the pages of a list. `param` holds the page's number in the URL. */
export function Pager({ of: { total, items, page, size }, param }: { of: Page<unknown>; param: string }): VNode | null {
  if (total <= size) return null;
  const [first, last] = [page * size + 1, page * size + items.length];
  const turn = (label: string, to: number, disabled: boolean): VNode => (
    <button type="button" disabled={disabled} onClick={() => adjust({ [param]: to || undefined })}>
      {label}
    </button>
  );
  return (
    <div class="toolbar pager">
      {`${first.toLocaleString('en')} to ${last.toLocaleString('en')} of ${total.toLocaleString('en')}`}
      {turn('Previous', page - 1, page === 0)}
      {turn('Next', page + 1, last === total)}
    </div>
  );
}

/** Its text is the URL's `q`. A new one goes back to the first page, whose number is in `pageParam`. */
export function SearchBox({ label, pageParam }: { label: string; pageParam: string }): VNode {
  const box = useRef<HTMLInputElement>(null);
  // The URL lags behind the keys, so it is read afresh rather than bound.
  useEffect(() => {
    if (box.current) box.current.value = currentPlace().params['q'] ?? '';
  }, [location.hash]);
  return (
    <input
      ref={box}
      type="search"
      aria-label={label}
      placeholder={label}
      onInput={(event) => adjust({ q: event.currentTarget.value, [pageParam]: undefined })}
    />
  );
}

/** Scrolls to its content whenever `when` takes a new value, unless the content begins well within the window. */
export function Revealed({ when, children }: { when: string | undefined; children: ComponentChildren }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const top = box.current?.getBoundingClientRect().top ?? 0;
    if (when && (top < innerHeight * 0.15 || top > innerHeight * 0.6)) box.current?.scrollIntoView();
  }, [when]);
  return <div ref={box}>{children}</div>;
}

/** An answer to an earlier question stays in place, dimmed, until the new one comes. */
export function Await<T>({ answer, children }: { answer: Answer<T>; children: (data: T) => ComponentChildren }): VNode {
  const { data, outdated } = answer;
  // The time bar says once for all that the connection is lost.
  const error = useContext(ConnectionContext).lost && data !== undefined ? undefined : answer.error;
  return (
    <div class="await" aria-busy={outdated}>
      {error && (
        <p class="problem" role="alert">
          <Icon tone="bad" /> {error}
        </p>
      )}
      {data === undefined ? !error && <p class="note">Loading…</p> : children(data)}
    </div>
  );
}
