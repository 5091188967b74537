import { describe, expect, it, vi } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import { READINESS_GATE, type NodeFacts } from '../../src/model/node.ts';
import type { Entity, Plan } from '../../src/model/plan.ts';
import type { KongPort } from '../../src/model/ports/kong.ts';
import { EMPTY_TABLE, withChanges } from '../../src/model/table.ts';
import { Rig, START, watchOf } from './rig.ts';

describe('the Lease', () => {
  const lease = { holder: 'me', durationMs: 14_500, acquiredAt: START, renewedAt: START + 1, transitions: 0 };

  it('is created as client-go would', async () => {
    const rig = new Rig();
    expect(await rig.ask({ type: 'read-lease' })).toEqual({ ok: true });
    expect(await rig.ask({ type: 'write-lease', lease })).toMatchObject({ lease: { ...lease, durationMs: 15_000 } });
    expect(rig.cluster.read('Lease', 'kong', 'lockstep')?.['spec']).toEqual({
      holderIdentity: 'me',
      leaseDurationSeconds: 15,
      acquireTime: '2025-06-01T12:00:00.250000Z',
      renewTime: '2025-06-01T12:00:00.251000Z',
      leaseTransitions: 0,
    });
  });

  it("keeps others' fields, and refuses a write from a stale reading", async () => {
    const rig = new Rig();
    const metadata = { namespace: 'kong', name: 'lockstep', labels: { team: 'edge' } };
    const spec = { holderIdentity: 'kic', renewTime: '2025-06-01T12:00:00.250999Z', strategy: 'Oldest' };
    rig.cluster.apply({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata, spec });
    const read = await rig.ask({ type: 'read-lease' });
    expect(read).toMatchObject({ lease: { holder: 'kic', renewedAt: START, acquiredAt: 0 } });
    const claim = { ...lease, resourceVersion: read.ok ? read.lease?.resourceVersion : undefined };
    await rig.ask({ type: 'write-lease', lease: claim });
    expect(rig.cluster.all('Lease')).toMatchObject([{ metadata, spec: { holderIdentity: 'me', strategy: 'Oldest' } }]);
    expect(await rig.ask({ type: 'write-lease', lease: claim })).toMatchObject({ reason: 'conflict' });
  });
});

describe('the readiness gate', () => {
  const pod = { namespace: 'kong', name: 'kong-1', uid: 'uid-1' };
  const other = { type: 'ContainersReady', status: 'True' };
  function rigWithPod(conditionType: string): Rig {
    const rig = new Rig();
    const spec = { readinessGates: [{ conditionType }] };
    rig.cluster.apply({ apiVersion: 'v1', kind: 'Pod', metadata: pod, spec, status: { conditions: [other] } });
    return rig;
  }

  it('is written only when it differs, and other conditions stay', async () => {
    const rig = rigWithPod(READINESS_GATE);
    const gates = [];
    for (const open of [undefined, false, true, true, undefined, false]) {
      const result = await rig.ask({ type: 'gate', pod, open });
      gates.push(result.ok && result.gate);
    }
    expect(gates).toEqual(['shut', 'shut', 'open', 'open', 'open', 'shut']);
    expect(rig.cluster.writes.map(({ verb }) => verb)).toEqual(['updateStatus', 'updateStatus']);
    expect(rig.cluster.all('Pod')[0]?.['status']).toMatchObject({
      conditions: [other, { type: READINESS_GATE, status: 'False' }],
    });
  });

  it('is written again at once when the kubelet wrote first', async () => {
    const rig = rigWithPod(READINESS_GATE);
    const conflicts = [failure('conflict', 'the object has been modified')];
    rig.cluster.intercept = ({ verb }) => (verb === 'updateStatus' ? conflicts.pop() : undefined);
    expect(await rig.ask({ type: 'gate', pod, open: true })).toEqual({ ok: true, gate: 'open' });
    expect(conflicts).toEqual([]);
  });

  it('is left alone on a pod that does not list it, and on a later pod of the same name', async () => {
    const rig = rigWithPod('example.com/other');
    expect(await rig.ask({ type: 'gate', pod, open: true })).toEqual({ ok: true, gate: 'absent' });
    const earlier = { ...pod, uid: 'uid-0' };
    expect(await rig.ask({ type: 'gate', pod: earlier, open: true })).toMatchObject({ reason: 'not-found' });
    expect(rig.cluster.writes).toEqual([]);
  });
});

describe('reports', () => {
  const subject = { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'GatewayClass', namespace: '', name: 'kong' };

  it('writes status at the version that was read', async () => {
    const rig = new Rig();
    rig.cluster.apply({ apiVersion: subject.apiVersion, kind: subject.kind, metadata: { name: 'kong' } });
    const { uid = '', resourceVersion = '' } = rig.cluster.all('GatewayClass')[0]!.metadata;
    const status = { conditions: [] };
    const write = { key: 'GatewayClass//kong', apiVersion: subject.apiVersion, uid, resourceVersion, status } as const;
    const result = await rig.ask({ type: 'write-status', ...write });
    const now = rig.cluster.all('GatewayClass')[0]!.metadata.resourceVersion;
    expect(result).toEqual({ ok: true, stored: { resourceVersion: now, status } });
    expect(await rig.ask({ type: 'write-status', ...write })).toMatchObject({ reason: 'conflict' });
  });

  it('records Events under distinct, legal names, and those of cluster-scoped objects in default', async () => {
    const rig = new Rig();
    const long = { ...subject, name: `${'a'.repeat(235)}-${'b'.repeat(17)}` };
    const event = { type: 'record-event', subject: long, severity: 'Warning', reason: 'Broken', message: 'm' } as const;
    await rig.ask(event);
    await rig.ask(event);
    const expected = {
      metadata: { namespace: 'default', name: expect.stringMatching(/^a{235}\.[0-9a-f]{16}$/) },
      source: { component: 'kong-client' },
      type: 'Warning',
    };
    expect(rig.cluster.all('Event')).toMatchObject([expected, expected]);
    expect(rig.cluster.all('Event')[0]?.['involvedObject']).not.toHaveProperty('namespace');
  });
});

describe('fetching a Secret', () => {
  it('lists it by name, and hands it to the core sealed, before the result', async () => {
    const rig = new Rig();
    const metadata = { namespace: 'shop', name: 'key' };
    rig.cluster.apply({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { key: 'hunter2' } });
    for (const namespace of ['other', 'shop']) {
      await rig.ask({ type: 'list', watch: watchOf({ resource: 'Secret', namespace, metadataOnly: true }) });
    }
    const verbs = new Set<string>();
    rig.cluster.intercept = ({ verb }) => void verbs.add(verb);
    await rig.ask({ type: 'fetch-secret', key: 'Secret/shop/key' });
    expect(rig.inputs.slice(-2)).toMatchObject([
      { changes: [{ object: { content: { values: { key: { sealed: rig.vault.seal('hunter2') } } } } }] },
      { result: { ok: true } },
    ]);
    expect(await rig.ask({ type: 'fetch-secret', key: 'Secret/shop/none' })).toMatchObject({ reason: 'not-found' });
    expect([...verbs]).toEqual(['list']);
  });
});

describe('calls to Kong', () => {
  const node = { url: 'http://127.0.0.1:1' };
  const fleet = 'default';
  const planOf = (id: string, entities: Entity[] = []): Plan => ({
    profile: { id, flavor: 'expressions', lua: true, plugins: [] },
    config: withChanges(EMPTY_TABLE, [['f', { key: 'f', entities, uses: [] }]]),
    targets: EMPTY_TABLE,
  });

  it.each([
    [{ describe: false, knownHash: 'abc' }, false],
    [{ describe: true, knownHash: 'abc' }, true],
    [{ describe: false, knownHash: 'other' }, true],
    [{ describe: false }, true],
  ])('a probe with %o describes the node: %s', async (options, described) => {
    const facts = { version: '3.9.3' } as NodeFacts;
    const rig = new Rig({
      kong: { status: async () => ({ ok: true, hash: 'abc' }), describe: async () => ({ ok: true, facts }) },
    });
    const result = await rig.ask({ type: 'probe', node, ...options });
    expect(result).toEqual({ ok: true, hash: 'abc', ...(described && { facts }) });
  });

  it('recognises the first build with the hash', async () => {
    const rig = new Rig({ kong: { render: ({ profile }) => ({ hash: profile.id, marker: '', bytes: 0 }) } });
    rig.plans.set('1', planOf('x')).set('2', planOf('y')).set('3', planOf('y'));
    const builds = ['gone', '1', '2', '3'];
    expect(await rig.ask({ type: 'recognise', fleet, hash: 'y', builds })).toMatchObject({ match: { build: '2' } });
    expect(await rig.ask({ type: 'recognise', fleet, hash: 'z', builds })).toEqual({ ok: true });
  });

  it('vets only the entities that are named', async () => {
    const vet = vi.fn<KongPort['vet']>(async () => ({ ok: true, objections: [] }));
    const rig = new Rig({ kong: { vet } });
    const entities = ['a', 'b'].map((id): Entity => ({ section: 'routes', body: { id }, owner: 'HTTPRoute/n/r' }));
    rig.plans.set('1', planOf('x', entities));
    await rig.ask({ type: 'vet', fleet, node, build: '1', entities: [{ fragment: 'f', id: 'b' }] });
    expect(vet.mock.calls[0]?.[1]).toEqual([entities[1]]);
  });

  it("keeps a plan's secrets for as long as its post lasts", () => {
    const rig = new Rig({ kong: { post: () => new Promise(() => {}) } });
    const key = rig.vault.seal('hunter2');
    rig.plans.set('1', planOf('x', [{ section: 'plugins', body: { id: 'p', key }, owner: 'KongPlugin/n/p' }]));
    rig.start({ type: 'post', fleet, node, build: '1', flatten: true });
    rig.vault.prune(new Set());
    rig.vault.prune(new Set());
    expect(rig.vault.open(key)).toBe('hunter2');
  });

  it('fails a post of an unknown build, and goes on', async () => {
    const rig = new Rig();
    const result = await rig.ask({ type: 'post', fleet, node, build: '9', flatten: true });
    expect(result).toMatchObject({
      reason: 'error',
      message: expect.stringContaining('no build 9'),
      rendering: { bytes: 0 },
    });
    expect(rig.crashes).toEqual([]);
  });
});
