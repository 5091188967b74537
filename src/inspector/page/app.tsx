import { render } from 'preact';
import type { VNode } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import { podOfReplica } from '../../query/text.ts';
import type { Overview } from '../api.ts';
import { ConnectionContext, useApi, useEventStream } from './connection.ts';
import { DemoBar } from './demo-bar.tsx';
import { FallbackView } from './fallback/view.tsx';
import { FleetView } from './fleet.tsx';
import { Await, Icon } from './parts.tsx';
import { PauseNotice } from './pause.tsx';
import { linkTo, moveTo, usePlace, VIEWS } from './place.ts';
import type { Place } from './place.ts';
import { StatechartsView } from './statecharts/view.tsx';
import { TimeBar } from './time-bar.tsx';
import { TimelineView } from './timeline/view.tsx';
import { TraceView } from './trace.tsx';

function followShortcut(event: KeyboardEvent): void {
  const typing = event.target instanceof Element && event.target.matches('select, textarea, input:not([type=range])');
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const view = VIEWS[Number(event.key) - 1];
  if (view) location.assign(linkTo(view));
  if (event.key.toLowerCase() === 'l') moveTo(undefined);
}

function Replica({ leadership: { identity, leading } }: Pick<Overview, 'leadership'>): VNode {
  return (
    <span class="replica quiet" title={`This is the view of the replica ${identity}`}>
      {podOfReplica(identity)} {leading ? '(leader)' : '(not leading)'}
    </span>
  );
}

function Page({ place }: { place: Place }): VNode {
  const overview = useApi<Overview>('overview', { at: place.at });
  const { session, lost } = useContext(ConnectionContext);
  const { data } = overview;
  const alarms = data?.failing || data?.held || 0;
  return (
    <>
      <div class="top">
        <header class="masthead">
          <span class="brand">
            <img src="icon.svg" alt="" width="22" height="22" /> <span>Lockstep</span>
          </span>
          <nav aria-label="Views">
            {VIEWS.map((view, i) => (
              <a key={view} href={linkTo(view)} aria-current={view === place.view && 'page'} title={`Press ${i + 1}`}>
                {view}
                {view === 'fallback' && alarms > 0 && (
                  <span class={`count ${data?.failing ? 'bad' : 'warn'}`}>{alarms.toLocaleString('en')}</span>
                )}
              </a>
            ))}
          </nav>
          {data && <Replica leadership={data.leadership} />}
          {session?.mode === 'live' && (
            <a class="button" href="api/journal" download>
              Download journal
            </a>
          )}
        </header>
        <TimeBar at={place.at} />
      </div>
      <main class={lost || (data && overview.error) ? 'stale' : undefined}>
        <Await answer={overview}>
          {({ verdict }) => (
            <h1 class={`verdict ${verdict.tone}`} aria-live="polite">
              <Icon tone={verdict.tone} />
              {verdict.text}
            </h1>
          )}
        </Await>
        {session?.caveats?.map((caveat) => (
          <p key={caveat} class="callout warn message">
            <Icon tone="warn" /> {session.mode === 'replay' && <strong>About this journal:</strong>} {caveat}
          </p>
        ))}
        {data?.pause && <PauseNotice pause={data.pause} now={data.at} />}
        <DemoBar />
        {place.view === 'fleet' && data && (
          <div class="await" aria-busy={overview.outdated}>
            <FleetView overview={data} />
          </div>
        )}
        {place.view === 'statecharts' && <StatechartsView place={place} />}
        {place.view === 'fallback' && <FallbackView place={place} />}
        {place.view === 'timeline' && <TimelineView place={place} />}
        {place.view === 'trace' && <TraceView place={place} />}
      </main>
    </>
  );
}

function App(): VNode {
  const asked = usePlace();
  const connection = useEventStream();
  const { mode, to = Infinity } = connection.session ?? {};
  // Until the moment that was asked for has come, the page shows the present.
  const place = mode === 'live' && !connection.lost && (asked.at ?? 0) > to ? { ...asked, at: undefined } : asked;
  useEffect(() => {
    document.title = `Lockstep: ${place.view}${place.at === undefined ? '' : ' (past)'}`;
  }, [place.view, place.at]);
  return (
    <ConnectionContext.Provider value={connection}>
      <Page place={place} />
    </ConnectionContext.Provider>
  );
}

addEventListener('keydown', followShortcut);
render(<App />, document.getElementById('app') ?? document.body);
