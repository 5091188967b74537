import { describe, expect, it, onTestFinished } from 'vitest';
import { diagnosticsRoutes, listen, probeRoutes } from '../../../src/adapters/http/index.ts';
import type { DiagnosticsSource, Routes } from '../../../src/adapters/http/index.ts';
import type { ClusterObject } from '../../../src/model/objects/index.ts';
import type { Entity, Plan } from '../../../src/model/plan.ts';
import { EMPTY_TABLE, withChanges } from '../../../src/model/table.ts';
import type { Hold } from '../../../src/model/verdict.ts';
import type { CoreView } from '../../../src/model/view.ts';
import { request } from '../../../src/sandbox/demo/request.ts';

const host = '127.0.0.1';

async function serve(routes: Routes) {
  const server = await listen('a test', { host, port: 0 }, routes);
  onTestFinished(() => server.close());
  const get = (path: string, headers?: Record<string, string>) => request(server.url + path, headers);
  return { get, port: Number(new URL(server.url).port) };
}

function diagnostics(holds: Hold[] = [], found: ReturnType<DiagnosticsSource['diagnostics']> = { objections: [] }) {
  return {
    view: () => ({ fleets: [{ holds }] }) as unknown as CoreView,
    diagnostics: () => found,
    object: (key) => ({ apiVersion: 'any/v1', uid: `uid of ${key}` }) as ClusterObject,
    hashOf: () => 'abc',
  } satisfies DiagnosticsSource;
}

describe('probes', () => {
  it('is live while unready, and explains a failing check only when asked', async () => {
    const loaded = { name: 'loaded', ok: false, detail: 'Secrets:\nforbidden' };
    const { get } = await serve(probeRoutes(() => [{ name: 'compiled', ok: true }, loaded]));
    expect(await get('/healthz')).toMatchObject({ status: 200, body: 'ok' });
    expect(await get('/readyz')).toMatchObject({
      status: 500,
      body: '[+]compiled ok\n[-]loaded failed\nreadyz check failed\n',
    });
    expect((await get('/readyz?verbose')).body).toContain('[-]loaded failed: Secrets: forbidden\n');
    loaded.ok = true;
    expect(await get('/readyz')).toMatchObject({ status: 200, body: 'ok' });
  });

  it('names a busy port', async () => {
    const { port } = await serve(() => {});
    await expect(listen('probes', { host, port }, () => {})).rejects.toThrow(
      `cannot serve probes on ${host}:${port}: the port is in use`,
    );
  });
});

describe('diagnostics', () => {
  it('has nothing to say at first', async () => {
    const { get } = await serve(diagnosticsRoutes(diagnostics()));
    for (const path of ['successful', 'failed', 'raw-error'])
      expect((await get(`/debug/config/${path}`)).status).toBe(204);
    expect((await get('/debug/config/fallback')).body).toBe('{"status":"not-triggered"}');
  });

  it('dumps a configuration with every sealed value redacted, and what Kong objected to', async () => {
    const body = { id: 'p', config: { port: 1, keys: [{ $sealed: 'handle' }] } };
    const entities: Entity[] = [{ section: 'plugins', body, owner: 'KongPlugin/shop/auth' }];
    const failed: Plan = {
      profile: { id: 'p', flavor: 'expressions', lua: true, plugins: [] },
      config: withChanges(EMPTY_TABLE, [['f', { key: 'f', entities, uses: [] }]]),
      targets: EMPTY_TABLE,
    };
    const objections = [{ entity: { section: 'plugins' as const, id: 'p' }, field: 'config.port', message: 'too low' }];
    const { get } = await serve(diagnosticsRoutes(diagnostics([], { failed, objections })));
    expect(JSON.parse((await get('/debug/config/failed')).body)).toEqual({
      hash: 'abc',
      config: {
        _format_version: '3.0',
        plugins: [{ id: 'p', config: { port: 1, keys: ['{vault://redacted-value}'] } }],
      },
    });
    expect(JSON.parse((await get('/debug/config/raw-error')).body).flattened_errors).toEqual([
      { entity_type: 'plugin', entity_id: 'p', errors: [{ type: 'field', field: 'config.port', message: 'too low' }] },
    ]);
  });

  it("reports fallback in KIC's shape and as a graph, where a name stays a name", async () => {
    const faults = [{ culprit: 'Secret/shop/a"]\\', kind: 'invalid', message: 'bad' }] as const;
    const holds: Hold[] = [
      { key: 'KongPlugin/shop/auth', state: 'retained', faults },
      { key: 'HTTPRoute/shop/cart', state: 'closed', faults },
    ];
    const { get } = await serve(diagnosticsRoutes(diagnostics(holds)));
    expect(JSON.parse((await get('/debug/config/fallback')).body)).toMatchObject({
      status: 'triggered',
      brokenObjects: [{ group: '', kind: 'Secret', version: 'v1', namespace: 'shop' }],
      excludedObjects: [{ name: 'auth' }, { name: 'cart', causingObjects: ['core/Secret:shop/a"]\\'] }],
      backfilledObjects: [{ id: 'uid of KongPlugin/shop/auth' }],
    });
    expect((await get('/debug/config/fallback.dot')).body).toContain(
      String.raw`"Secret/shop/a\"]\\" -> "HTTPRoute/shop/cart";`,
    );
  });
});
