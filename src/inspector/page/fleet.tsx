import type { ComponentChildren, VNode } from 'preact';
import { GATEWAY_LABEL } from '../../model/fleets.ts';
import type { GatewayView, LeadershipView, WatchView } from '../../model/view.ts';
import { count, duration, podOfReplica } from '../../query/text.ts';
import type { FleetSummary, Overview, Tone } from '../api.ts';
import { Badge, Card, Icon, Table, When } from './parts.tsx';
import { linkTo } from './place.ts';
import { byName, gatewayWording } from './words.ts';

const URGENCY: readonly Tone[] = ['bad', 'warn', 'idle', 'busy', 'good'];

/** Failing gateways come first. One that is being pushed to ranks as healthy, or the rows would jump at every revision. */
function byUrgency(a: GatewayView, b: GatewayView): number {
  const rank = (gateway: GatewayView): number => Math.min(3, URGENCY.indexOf(gatewayWording(gateway)[0]));
  return rank(a) - rank(b) || byName.compare(a.name, b.name);
}

const COLUMNS = [
  'Gateway',
  'State',
  'Takes traffic',
  'Kong',
  'Wanted revision',
  'Running',
  'Differs for',
  'Last error',
] as const;

/** In a narrow window a row is laid out as a block, and each cell shows its column's name. */
function Cell(props: { of: (typeof COLUMNS)[number]; class?: string; children: ComponentChildren }): VNode {
  return (
    <td data-column={props.of} class={props.class}>
      {props.children}
    </td>
  );
}

function Traffic({ gateway: { state, podReady, downSince } }: { gateway: GatewayView }): VNode {
  if (state === 'terminating' || !podReady) return <>No</>;
  if (downSince === undefined) return <>Yes</>;
  return (
    <>
      Unknown<small>It may still be sent some</small>
    </>
  );
}

function runningOf({ runningRevision, runningHash, partial, downSince }: GatewayView): string {
  if (runningRevision === undefined || downSince !== undefined) return runningHash ? 'unknown' : '–';
  return partial ? `part of ${runningRevision}` : String(runningRevision);
}

function GatewayRow({ gateway, fleet, now }: { gateway: GatewayView; fleet: string; now: number }): VNode {
  const { id, name, url, version, flavor, wantedRevision, differsSince, downSince, gateError, lastError } = gateway;
  const [tone, label, meaning] = gatewayWording(gateway);
  return (
    <tr>
      <th scope="row">
        <a href={linkTo('statecharts', { actor: `${fleet}/gateway/${id}` })}>{name}</a>
        <small>{url}</small>
      </th>
      <Cell of="State">
        <Badge tone={tone}>{label}</Badge>
        {downSince === undefined ? (
          <small>{gateway.confirmed ? meaning : `${meaning} (unconfirmed)`}</small>
        ) : (
          <small>
            Since <When at={downSince} />, for <span class="unbroken">{duration(now - downSince)}</span>
          </small>
        )}
      </Cell>
      <Cell of="Takes traffic">
        <Traffic gateway={gateway} />
      </Cell>
      <Cell of="Kong">
        {version ?? '–'}
        <small>{gateway.takesDeltas ? `${flavor}, by deltas` : flavor}</small>
      </Cell>
      <Cell of="Wanted revision" class="number">
        {wantedRevision ?? '–'}
      </Cell>
      <Cell of="Running" class="number">
        {runningOf(gateway)}
      </Cell>
      <Cell of="Differs for">{differsSince === undefined ? '–' : duration(now - differsSince)}</Cell>
      <Cell of="Last error" class="message">
        {lastError?.message ?? gateError ?? '–'}
        {lastError && gateway.state !== 'pending' && <small>{duration(now - lastError.at)} ago</small>}
      </Cell>
    </tr>
  );
}

/** Most watches are named after their kind. These two are not, and "gateways" would be taken for one. */
function watchName({ id }: WatchView): string {
  return id.replace(/(?<=^|\/)gateways$/, 'Kong endpoints').replace(/(?<=^|\/)pods$/, 'Kong pods');
}

function WatchRow({ watch, now }: { watch: WatchView; now: number }): VNode {
  const { id, state, error, staleSince, lastHeardAt } = watch;
  const steady: Record<string, [Tone, string]> = { watching: ['good', 'Watching'], absent: ['idle', 'Not installed'] };
  const [tone, label] = error ? (['bad', 'Failing'] as const) : (steady[state] ?? (['busy', state] as const));
  return (
    <li>
      <a href={linkTo('statecharts', { actor: `watch/${id}` })}>{watchName(watch)}</a>
      <span class="quiet">{lastHeardAt !== undefined && `heard ${duration(now - lastHeardAt)} ago`}</span>
      <Badge tone={tone}>{label}</Badge>
      {error && (
        <small class="message">
          {error}
          {staleSince !== undefined && ` (changes may have been missed for ${duration(now - staleSince)})`}
        </small>
      )}
    </li>
  );
}

function Leadership({ state, leading, leader, holder, error }: LeadershipView): VNode {
  const [tone, label] = leading
    ? (['good', 'Leading'] as const)
    : leader
      ? (['idle', 'Standby'] as const)
      : (['bad', 'No leader'] as const);
  const vacancy = holder ? `The Lease was last held by ${podOfReplica(holder)}` : 'Nobody holds the Lease';
  return (
    <>
      <Badge tone={tone}>{label}</Badge>
      <small>
        {state === 'alone' ? 'No election is held' : leader ? `The Lease is with ${podOfReplica(leader)}` : vacancy}
      </small>
      {error && <small class="message toned bad">{error}</small>}
    </>
  );
}

function Controller({ overview: { leadership, readiness, fleets } }: { overview: Overview }): VNode {
  const failing = readiness.filter(({ ok }) => !ok);
  const backlog = fleets.reduce((sum, fleet) => sum + fleet.statusBacklog, 0);
  return (
    <Card title="This controller">
      <dl>
        <dt>Replica</dt>
        <dd class="message">{podOfReplica(leadership.identity)}</dd>
        <dt>Leadership</dt>
        <dd>
          <Leadership {...leadership} />
        </dd>
        <dt>Readiness</dt>
        <dd>
          <Badge tone={failing.length > 0 ? 'bad' : 'good'}>{failing.length > 0 ? 'Not ready' : 'Ready'}</Badge>
          <details open={failing.length > 0}>
            <summary>
              {readiness.length - failing.length} of {count(readiness.length, 'check')} pass
            </summary>
            {[...failing, ...readiness.filter(({ ok }) => ok)].map(({ name, ok, detail }) => (
              <div key={name} class="message">
                <Icon tone={ok ? 'good' : 'bad'} /> {name} {ok ? 'passes' : `fails: ${detail}`}
              </div>
            ))}
          </details>
        </dd>
        <dt>Status writes</dt>
        <dd>{backlog > 0 ? `${count(backlog, 'object')} waiting` : 'None waiting'}</dd>
      </dl>
    </Card>
  );
}

/** A sole fleet needs no name, and its verdict is already at the top of the page. */
function Gateways({ fleet, sole, now }: { fleet: FleetSummary; sole: boolean; now: number }): VNode {
  const { name, gateway: owner, verdict, gateways, held, failing } = fleet;
  const aside = (
    <div class="toolbar">
      {!sole && (
        <span class={`toned ${verdict.tone}`}>
          <Icon tone={verdict.tone} /> {verdict.text}
        </span>
      )}
      {held + failing > 0 && (
        <a href={linkTo('fallback', { fleet: sole ? undefined : name })}>
          See what {held > 0 ? 'is held back' : 'fails'}, and why →
        </a>
      )}
    </div>
  );
  return (
    <Card title={sole ? 'Gateways' : owner ? `Fleet ${name}, for Gateway ${owner}` : 'Shared fleet'} aside={aside}>
      {gateways.length === 0 ? (
        <p class="note">
          No gateway has been found behind {owner ? `a Service labelled ${GATEWAY_LABEL}` : 'the admin Service'}.
        </p>
      ) : (
        <Table head={COLUMNS} class="gateways">
          {gateways.toSorted(byUrgency).map((gateway) => (
            <GatewayRow key={gateway.id} gateway={gateway} fleet={name} now={now} />
          ))}
        </Table>
      )}
    </Card>
  );
}

export function FleetView({ overview }: { overview: Overview }): VNode {
  const { at, fleets, watches, weaknesses } = overview;
  return (
    <div class="stack">
      {weaknesses.map(({ id, promise, problem, remedy }) => (
        <p key={id} class="callout warn">
          <Icon tone="warn" /> <strong>The set-up weakens “{promise}”:</strong> {problem}. <strong>To fix it,</strong>{' '}
          {remedy}.
        </p>
      ))}
      {fleets
        .toSorted((a, b) => Number(b.verdict.tone === 'bad') - Number(a.verdict.tone === 'bad'))
        .map((fleet) => (
          <Gateways key={fleet.name} fleet={fleet} sole={fleets.length === 1} now={at} />
        ))}
      <div class="split">
        <Controller overview={overview} />
        <Card title="Watches" aside="How the controller learns of changes in the cluster">
          <ul class="watches">
            {watches
              .toSorted((a, b) => Number(!a.error) - Number(!b.error) || byName.compare(watchName(a), watchName(b)))
              .map((watch) => (
                <WatchRow key={watch.id} watch={watch} now={at} />
              ))}
          </ul>
        </Card>
      </div>
    </div>
  );
}
