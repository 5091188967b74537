import type { ComponentChildren, VNode } from 'preact';
import type { Trace, TracedBackend, TracedRule } from '../../model/trace.ts';
import { count } from '../../query/text.ts';
import type { Tone } from '../api.ts';
import { useApi } from './connection.ts';
import { Await, Card, FleetTag, Icon, ObjectLink, Table } from './parts.tsx';
import { linkTo } from './place.ts';
import type { Place } from './place.ts';
import { Plugins } from './plugins.tsx';
import { moment } from './words.ts';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];

function submit(event: SubmitEvent): void {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Record<string, string>;
  location.assign(linkTo('trace', fields));
}

function RequestForm({ params: { url, method, headers } }: Pick<Place, 'params'>): VNode {
  return (
    <form class="request" onSubmit={submit}>
      <input name="method" type="text" aria-label="Method" list="methods" placeholder="GET" defaultValue={method} />
      <datalist id="methods">
        {METHODS.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <input
        name="url"
        type="text"
        aria-label="URL"
        placeholder="https://shop.example/cart"
        defaultValue={url}
        required
      />
      <button type="submit">Trace</button>
      <textarea
        name="headers"
        aria-label="Headers"
        placeholder="Headers, one on each line: X-Canary: 1"
        defaultValue={headers}
      />
      <small>All of this goes into the page's URL. No credential is checked, so a made-up one will do.</small>
    </form>
  );
}

function toneOf({ status = 0, unauthorized, backends }: Trace): Tone {
  if (status >= 500 || status === 404) return 'bad';
  return unauthorized || status >= 400 || backends.some(({ endpoints }) => endpoints?.length === 0) ? 'warn' : 'good';
}

function Stage({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <>
      <dt>{title}</dt>
      <dd class="message">{children}</dd>
    </>
  );
}

function Rule({ object, field }: TracedRule): VNode {
  return (
    <>
      <ObjectLink object={object} /> {field && <code>{field}</code>}
    </>
  );
}

function Backend({ service, port, percent, endpoints }: TracedBackend): VNode {
  return (
    <div>
      <ObjectLink object={service} />, port {port}
      {percent < 100 && `, for ${percent}% of requests`}
      {endpoints && (
        <small>
          {endpoints.length > 0
            ? `${count(endpoints.length, 'endpoint')}: ${endpoints.join(', ')}`
            : 'No ready endpoint'}
        </small>
      )}
    </div>
  );
}

function Stages({ listener, certificate, rule, location, forwarded, backends }: Trace): VNode {
  return (
    <dl>
      {listener && (
        <Stage title="Listener">
          <code>{listener.name}</code> of <ObjectLink object={listener.object} />
          <small>{`${listener.protocol} on port ${listener.port}, for ${listener.hostname ?? 'any host'}`}</small>
        </Stage>
      )}
      {certificate && (
        <Stage title="Certificate">
          {certificate.secret ? <ObjectLink object={certificate.secret} /> : "Kong's default certificate"}
          <small>{certificate.names?.join(', ')}</small>
          <small>{certificate.notAfter !== undefined && `Valid until ${moment(certificate.notAfter)}`}</small>
        </Stage>
      )}
      <Stage title="Rule">
        {rule ? <Rule {...rule} /> : 'None matches'}
        <small>{rule && `${rule.matches}`}</small>
      </Stage>
      {location && <Stage title="Redirects to">{location}</Stage>}
      {forwarded && (
        <Stage title="The backend gets">
          <pre>
            {[
              `${forwarded.method} ${forwarded.path}`,
              ...(forwarded.host ? [`Host: ${forwarded.host}`] : []),
              ...forwarded.headers,
            ].join('\n')}
          </pre>
          <small>Over {forwarded.protocol}, with the headers that Kong adds to every request</small>
        </Stage>
      )}
      {backends.length > 0 && (
        <Stage title="Backends">
          {backends.map((backend) => (
            <Backend key={`${backend.service} ${backend.port}`} {...backend} />
          ))}
        </Stage>
      )}
    </dl>
  );
}

function OtherRules({ title, rules }: { title: string; rules: Trace['beaten'] }): VNode | null {
  if (rules.length === 0) return null;
  return (
    <Card title={title}>
      <Table head={['Rule', 'Matches', 'Why not']}>
        {rules.map((rule, i) => (
          <tr key={i}>
            <td class="message">
              <Rule {...rule} />
            </td>
            <td class="message">{rule.matches}</td>
            <td class="message">{rule.why}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

function Result({ trace }: { trace: Trace }): VNode {
  const { request, summary, notes, fleet, revision, flavor, plugins, beaten, misses } = trace;
  const aside = (
    <>
      <FleetTag fleet={fleet} /> Revision {revision}, under the {flavor} router
    </>
  );
  return (
    <div class="stack">
      <Card title={request} aside={aside}>
        <p class={`callout message ${toneOf(trace)}`}>
          <Icon tone={toneOf(trace)} /> <strong>{summary}</strong>
          {notes.map((note) => (
            <small key={note}>{note}</small>
          ))}
        </p>
        <Stages {...trace} />
      </Card>
      <OtherRules title="Nearest misses" rules={misses} />
      <Card title="Plugins" aside="In the order in which they run">
        {plugins.length > 0 ? <Plugins plugins={plugins} /> : <p class="note">None runs.</p>}
      </Card>
      <OtherRules title="Rules that it beat" rules={beaten} />
    </div>
  );
}

function Asked({ place: { at, params } }: { place: Place }): VNode {
  const { url, method, headers, fleet } = params;
  const answer = useApi<Trace>('trace', { url, method: method?.trim(), headers, fleet, at }, { restMs: 1000 });
  return <Await answer={answer}>{(trace) => <Result trace={trace} />}</Await>;
}

export function TraceView({ place }: { place: Place }): VNode {
  const { url, method, headers } = place.params;
  return (
    <div class="stack">
      <Card title="Trace a request" aside="Worked out from the configuration: nothing is sent">
        <RequestForm key={[url, method, headers].join()} params={place.params} />
      </Card>
      {url ? (
        <Asked place={place} />
      ) : (
        <p class="blank">Give a URL to see which rule takes it, what runs on it, and where it goes.</p>
      )}
    </div>
  );
}
