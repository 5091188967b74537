import type { VNode } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { call, ConnectionContext } from './connection.ts';
import { Badge } from './parts.tsx';
import { moveTo } from './place.ts';

const ERROR_SHOWN_MS = 3000;

export function DemoBar(): VNode | null {
  const demo = useContext(ConnectionContext).session?.demo;
  const [error, setError] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setError(undefined), ERROR_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [error]);
  if (!demo) return null;

  function press(id: string): void {
    moveTo(undefined);
    call(`api/demo/${id}`, { method: 'POST' }).then(
      () => setError(undefined),
      ({ message }: Error) => setError(message),
    );
  }

  return (
    <section class="demo" aria-label="Demo">
      <strong>Demo</strong>
      {demo.actions.map(({ id, label }) => (
        <button key={id} type="button" aria-disabled={Boolean(demo.busy)} onClick={() => demo.busy || press(id)}>
          {label}
        </button>
      ))}
      <span class="doing" role="status">
        {demo.busy ? `${demo.busy}…` : (error ?? demo.error)}
      </span>
      <span class="toolbar">
        Requests
        <Badge tone="good">{demo.good.toLocaleString('en')} good</Badge>
        <Badge tone={demo.failed > 0 ? 'bad' : 'idle'}>{demo.failed.toLocaleString('en')} failed</Badge>
      </span>
    </section>
  );
}
