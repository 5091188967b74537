import { useEffect, useState } from 'preact/hooks';

export const VIEWS = ['fleet', 'statecharts', 'fallback', 'timeline', 'trace'] as const;

export type View = (typeof VIEWS)[number];

export type Params = Readonly<Record<string, string | number | undefined>>;

/** All that the page shows follows from its URL, so any view can be shared. */
export interface Place {
  readonly view: View;
  /** The moment shown. Without it, the present or the end of the journal. */
  readonly at: number | undefined;
  readonly params: Readonly<Record<string, string | undefined>>;
}

export function queryOf(params: Params): string {
  const pairs = Object.entries(params).flatMap(([name, value = '']) => (value === '' ? [] : [[name, String(value)]]));
  return pairs.length > 0 ? `?${new URLSearchParams(pairs).toString().replaceAll('%2F', '/')}` : '';
}

export function currentPlace(): Place {
  const [, name, query] = /^#\/(\w*)\??(.*)$/.exec(location.hash) ?? [];
  const params = Object.fromEntries(new URLSearchParams(query));
  // A longer number is no date that can be written.
  const at = /^\d{1,14}$/.test(params['at'] ?? '') ? Number(params['at']) : undefined;
  return { view: VIEWS.find((view) => view === name) ?? 'fleet', at, params };
}

/** A link keeps the moment, unless `params` names another. */
export function linkTo(view: View, params: Params = {}): string {
  return `#/${view}${queryOf({ at: currentPlace().at, ...params })}`;
}

export function linkWith(changes: Params): string {
  const { view, params } = currentPlace();
  return linkTo(view, { ...params, ...changes });
}

/** For dragging and typing, which should not fill the browser's history. */
export function adjust(changes: Params): void {
  location.replace(linkWith(changes));
}

/** The timeline's list of events goes to that moment too. */
export function moveTo(at: number | undefined): void {
  adjust({ at, anchor: undefined, events: undefined });
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const follow = (): void => setPlace(currentPlace());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return place;
}
