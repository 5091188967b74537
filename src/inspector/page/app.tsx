import { render } from 'preact';
import type { VNode } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import type { Overview } from '../api.ts';
import { ConnectionContext, useApi, useEventStream } from './connection.ts';
import { DemoBar } from './demo-bar.tsx';
import { FallbackView } from './fallback/view.tsx';
import { FleetView } from './fleet.tsx';
import { Await, Icon } from './parts.tsx';
import { PauseNotice } from './pause.tsx';
import { adjust, linkTo, usePlace, VIEWS } from './place.ts';
import type { Place } from './place.ts';
import { StatechartsView } from './statecharts/view.tsx';
import { TimeBar } from './time-bar.tsx';
import { TimelineView } from './timeline/view.tsx';

function followShortcut(event: KeyboardEvent): void {
  const typing = event.target instanceof Element && event.target.matches('select, input:not([type=range])');
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const view = VIEWS[Number(event.key) - 1];
  if (view) location.assign(linkTo(view));
  if (event.key.toLowerCase() === 'l') adjust({ at: undefined });
}

function Page({ place }: { place: Place }): VNode {
  const overview = useApi<Overview>('overview', { at: place.at });
  const held = overview.data?.held ?? 0;
  const { session } = useContext(ConnectionContext);
  return (
    <>
      <div class="top">
        <header class="masthead">
          <span class="brand">
            <img src="icon.svg" alt="" width="22" height="22" /> Lockstep
          </span>
          <nav aria-label="Views">
            {VIEWS.map((view, i) => (
              <a key={view} href={linkTo(view)} aria-current={view === place.view && 'page'} title={`Press ${i + 1}`}>
                {view}
                {view === 'fallback' && held > 0 && <span class="count">{held.toLocaleString('en')}</span>}
              </a>
            ))}
          </nav>
          {session?.mode === 'live' && (
            <a class="button" href="api/journal" download>
              Download journal
            </a>
          )}
        </header>
        <TimeBar at={place.at} />
      </div>
      <main>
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
        {overview.data?.pause && <PauseNotice pause={overview.data.pause} now={overview.data.at} />}
        <DemoBar />
        {place.view === 'fleet' && overview.data && (
          <div class="await" aria-busy={overview.outdated}>
            <FleetView overview={overview.data} />
          </div>
        )}
        {place.view === 'statecharts' && <StatechartsView place={place} />}
        {place.view === 'fallback' && <FallbackView place={place} />}
        {place.view === 'timeline' && <TimelineView place={place} />}
      </main>
    </>
  );
}

function App(): VNode {
  const place = usePlace();
  const connection = useEventStream();
  useEffect(() => {
    document.title = `Lockstep: ${place.view}${place.at === undefined ? '' : ' (past)'}`;
  }, [place]);
  return (
    <ConnectionContext.Provider value={connection}>
      <Page place={place} />
    </ConnectionContext.Provider>
  );
}

addEventListener('keydown', followShortcut);
render(<App />, document.getElementById('app') ?? document.body);
