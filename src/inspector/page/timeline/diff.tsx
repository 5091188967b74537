import type { VNode } from 'preact';
import { DEFAULT_FLEET } from '../../../model/node.ts';
import type { Diff, EntityChange, Timeline } from '../../api.ts';
import { useApi } from '../connection.ts';
import { Await, Card, More, ObjectLink } from '../parts.tsx';
import { adjust } from '../place.ts';
import type { Place } from '../place.ts';
import { dated } from '../words.ts';

const SIGNS = { added: '+ added', removed: '− removed', changed: '± changed' } as const;

function Field({ path, before, after }: EntityChange['fields'][number]): VNode {
  const [old, current] = [JSON.stringify(before), JSON.stringify(after)];
  if (old === current) return <span>{`± ${path}: changed to another value, which is not shown`}</span>;
  return (
    <>
      {before !== undefined && <del>{`− ${path}: ${old}`}</del>}
      {after !== undefined && <ins>{`+ ${path}: ${current}`}</ins>}
    </>
  );
}

function Change({ change: { change, section, name, owner, fields } }: { change: EntityChange }): VNode {
  return (
    <li class="message">
      <strong class={change}>{SIGNS[change]}</strong> <span class="tag">{section}</span> {name}
      <small>
        from <ObjectLink object={owner} />
      </small>
      {fields.map((field) => (
        <div key={field.path} class="delta">
          <Field {...field} />
        </div>
      ))}
    </li>
  );
}

function Changes({ fleet, from, to }: { fleet: string | undefined; from: string; to: string }): VNode {
  return (
    <Await answer={useApi<Diff>('diff', { fleet, from, to }, { follow: false })}>
      {({ changes }) => (
        <>
          {changes.total === 0 && <p class="note">They are the same to Kong.</p>}
          <ul class="rows tall" tabIndex={0}>
            {changes.items.map((change, i) => (
              <Change key={i} change={change} />
            ))}
          </ul>
          <More of={changes} />
        </>
      )}
    </Await>
  );
}

export function Comparison({ timeline, params }: { timeline: Timeline } & Pick<Place, 'params'>): VNode {
  const { revisions } = timeline;
  const fleets = [...new Set(revisions.map((revision) => revision.fleet))].sort();
  const { from, to, fleet = fleets.includes(DEFAULT_FLEET) ? DEFAULT_FLEET : fleets[0] } = params;
  const own = revisions.filter((revision) => revision.fleet === fleet);
  const picker = (name: 'from' | 'to', title: string): VNode => (
    <label class="field">
      {title}
      <select value={params[name] ?? ''} onChange={(event) => adjust({ fleet, [name]: event.currentTarget.value })}>
        <option value="">revision…</option>
        {own.toReversed().map(({ number, at, endpointsOnly }) => (
          <option key={number} value={number}>
            {`${number}, ${at === undefined ? 'from before' : `at ${dated(at, timeline.to)}`}${endpointsOnly ? ' (endpoints)' : ''}`}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <Card title="Compare revisions">
      <div class="toolbar">
        {fleets.length > 1 && (
          <label class="field">
            Fleet
            <select value={fleet} onChange={(event) => adjust({ fleet: event.currentTarget.value, from: '', to: '' })}>
              {fleets.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        )}
        {picker('from', 'From')}
        {picker('to', 'To')}
      </div>
      {from && to ? (
        <Changes fleet={fleet} from={from} to={to} />
      ) : (
        <p class="note">Pick two to see what differs for Kong.</p>
      )}
    </Card>
  );
}
