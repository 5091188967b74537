// What the provisioner writes. Nothing here runs the pods: test/cluster/chart/provisioned.test.ts does.
import { describe, expect, it } from 'vitest';
import { statusLines } from '../../src/cli/ask/status.ts';
import { failure } from '../../src/model/failure.ts';
import { FLEET_ANNOTATION, GATEWAY_LABEL } from '../../src/model/fleets.ts';
import { PROVISIONED_KINDS } from '../../src/model/provisioning.ts';
import { statusOf } from '../../src/query/index.ts';
import { until, type Replica } from '../support/daemon.ts';
import { gateway, GATEWAY_CLASS } from '../support/manifests.ts';
import { Operator } from '../support/operator.ts';
import { emptyStage } from './stage.ts';

const expectSoon = <T>(read: () => T) => expect.poll(read, { timeout: 30_000 });

const HTTP = { name: 'http', port: 80, protocol: 'HTTP' };
const OWN_PARAMETERS = { infrastructure: { parametersRef: { group: '', kind: 'ConfigMap', name: 'sizes' } } };

const gatewayClass = (name = 'own', spec = {}) => ({
  ...GATEWAY_CLASS,
  metadata: { name, annotations: { [FLEET_ANNOTATION]: 'provisioned' } },
  spec: { ...(GATEWAY_CLASS['spec'] as object), ...spec },
});
const door = (spec = {}, namespace = 'shop') => ({
  ...gateway(),
  metadata: { namespace, name: 'door' },
  spec: { gatewayClassName: 'own', listeners: [HTTP], ...spec },
});
const parameters = (text: string, namespace = 'shop') => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace, name: 'sizes', labels: { 'konghq.com/configmap': 'true' } },
  data: { 'lockstep.yaml': text },
});

const settled = ({ core }: Replica) =>
  until('the provisioners to settle', () => {
    const provisioners = core.actors().filter(({ name }) => name.endsWith('/provisioner'));
    return provisioners.length > 0 && provisioners.every(({ snapshot }) => snapshot.matches('settled'));
  });

const statusText = ({ core }: Replica) => statusLines(statusOf(core, Date.now())).join('\n');

async function start(objects: object[] = [door()], flags = { 'provision-gateways': 'true' }) {
  const world = await emptyStage([gatewayClass(), ...objects] as never);
  const { cluster } = world;
  const read = (kind, name = 'door-own', namespace = 'shop'): any => cluster.read(kind, namespace, name);
  const made = () =>
    PROVISIONED_KINDS.flatMap((kind) => cluster.all(kind)).filter(({ metadata }) => metadata['ownerReferences']);
  return {
    world,
    cluster,
    read,
    made,
    daemon: await world.addReplica({ flags }),
    provisioned: () => until('the last object', () => read('PodDisruptionBudget')),
    pod: () => read('Deployment').spec.template.spec,
    condition: (type: string) => read('Gateway', 'door').status?.conditions.find((one) => one.type === type),
    applies: () => cluster.writes.filter(({ verb }) => verb === 'apply').length,
  };
}

const settingOf = (pod, name: string) => pod.containers[0].env.find((one) => one.name === `KONG_${name}`)?.value;

describe('a provisioned Gateway', () => {
  it('owns its objects, which carry its labels and annotations, and are then left alone', async () => {
    const infrastructure = {
      labels: { team: 'shop' },
      annotations: { note: 'mine', 'iam.example.test/role': 'admin' },
    };
    const { world, daemon, read, made, provisioned, applies } = await start([door({ infrastructure })]);
    const standby = await world.addReplica({ flags: { 'provision-gateways': 'true' } });
    await provisioned();
    await Promise.all([daemon, standby].map(settled));

    expect(made().map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`)).toEqual(
      ['Secret', 'ConfigMap', 'NetworkPolicy', 'Deployment', 'Service', 'Service', 'PodDisruptionBudget'].map(
        (kind, index) => `${kind} shop/door-own${index === 5 ? '-admin' : ''}`,
      ),
    );
    const marks = { labels: { team: 'shop', [GATEWAY_LABEL]: 'door' }, annotations: { note: 'mine' } };
    const ownerReferences = [{ kind: 'Gateway', name: 'door', uid: read('Gateway', 'door').metadata.uid }];
    for (const { metadata } of made()) expect(metadata).toMatchObject({ ...marks, ownerReferences });
    expect(read('Deployment').spec.template.metadata).toMatchObject(marks);
    const hasRole = ({ metadata }) => 'iam.example.test/role' in metadata.annotations;
    expect([read('Service'), read('Deployment').spec.template].map(hasRole)).toEqual([true, false]);
    expect(Object.keys(read('ConfigMap').data)).toContain('handler.lua');
    expect(applies()).toBe(made().length);
    expect(statusText(daemon)).not.toMatch(/provisioning fails/i);
    expect(JSON.stringify([daemon.steps, standby.steps])).not.toMatch(/PRIVATE KEY|LS0tLS1CRUdJT/);
  });

  it('has ports that follow its listeners', async () => {
    const { cluster, read, pod, provisioned } = await start();
    await provisioned();
    const others = [
      { name: 'tcp', port: 53, protocol: 'TCP' },
      { name: 'udp', port: 53, protocol: 'UDP' },
      { name: 'tls', port: 443, protocol: 'TLS', tls: { mode: 'Passthrough' } },
      { name: 'taken', port: 18_444, protocol: 'TCP' },
    ];
    cluster.apply(door({ listeners: [HTTP, ...others] }));
    await expectSoon(() => read('Service').spec.ports.map(({ port, targetPort }) => `${port}>${targetPort}`)).toEqual([
      '53>tcp-53',
      '53>udp-53',
      '80>tcp-80',
      '443>tcp-443',
    ]);
    expect(settingOf(pod(), 'STREAM_LISTEN')).toBe('0.0.0.0:53, 0.0.0.0:20053 udp reuseport, 0.0.0.0:443 ssl');
    expect(read('NetworkPolicy').spec.ingress[0].ports.map(({ port }) => port)).toEqual([18_100, 53, 20_053, 80, 443]);
    await expectSoon(() =>
      read('Gateway', 'door').status.listeners.map(({ conditions }) => conditions[0].reason),
    ).toEqual([...Array(4).fill('Accepted'), 'PortUnavailable']);
  });

  it('gets back an object that is edited or deleted', async () => {
    const { cluster, daemon, read, pod, provisioned } = await start();
    await provisioned();
    const edited = read('Deployment');
    edited.spec.template.spec.containers[0].image = 'other';
    cluster.apply(edited);
    cluster.remove('NetworkPolicy', 'shop', 'door-own');
    await expectSoon(() => [pod().containers[0].image, read('NetworkPolicy')?.kind]).toEqual([
      'kong:3.9',
      'NetworkPolicy',
    ]);
    expect(daemon.notes('provisioned').slice(-2)).toMatchObject([{ wrote: 'created' }, { wrote: 'updated' }]);
  });

  it("takes its class's parameters, and its own over those", async () => {
    const parametersRef = { group: '', kind: 'ConfigMap', namespace: 'kong', name: 'sizes' };
    const { read, pod, provisioned } = await start([
      gatewayClass('own', { parametersRef }),
      parameters(
        'image: kong:3.9.3\nreplicas: 5\nworkers: 4\nconfig: { plugins: cors, admin_listen: "0.0.0.0:8001" }',
        'kong',
      ),
      parameters('\uFEFFreplicas: null\r\nresources: { limits: { cpu: 2 } }\r\n'),
      door({ ...OWN_PARAMETERS, addresses: [{ value: '127.0.9.9' }] }),
    ]);
    await provisioned();
    expect(read('Deployment').spec).not.toHaveProperty('replicas');
    expect(pod().containers[0]).toMatchObject({ image: 'kong:3.9.3', resources: { limits: { cpu: '2' } } });
    expect(['NGINX_WORKER_PROCESSES', 'PLUGINS', 'ADMIN_LISTEN'].map((name) => settingOf(pod(), name))).toEqual([
      '4',
      'cors,lockstep',
      '0.0.0.0:18444 ssl',
    ]);
    expect(read('Service').spec.loadBalancerIP).toBe('127.0.9.9');
  });

  it('is left as it is, and still served, while its parameters are wrong or ask for a privilege', async () => {
    const { cluster, daemon, made, provisioned } = await start([parameters('replicas: 3'), door(OWN_PARAMETERS)]);
    await provisioned();
    const before = made();
    for (const [mistake, message] of [
      [parameters('image: mine'), "Only the GatewayClass's parameters may set image"],
      [parameters('podSpec: { hostNetwork: true }'), 'may set podSpec'],
      [parameters('config: { untrusted_lua: on }'), 'may set config'],
      [parameters('replica: 3'), 'Unrecognized key: "replica"'],
      [parameters('replicas: many'), 'lockstep.yaml: replicas: Invalid input'],
      [parameters('replicas: [3'), 'at line 1'],
      [
        door({ infrastructure: { annotations: { 'deployment.kubernetes.io/revision': '1' } } }),
        'cannot set deployment.',
      ],
      [door({ infrastructure: { labels: { [GATEWAY_LABEL]: 'other' } } }), `cannot set ${GATEWAY_LABEL}`],
    ] as const) {
      cluster.apply(mistake);
      // The verdict, since the writes of a status that keeps changing are spaced out.
      const verdict = () => daemon.core.fleets[1]!.compiler.finding('Gateway/shop/door').verdict;
      await expectSoon(() => verdict()?.status?.conditions[0]).toMatchObject({
        reason: 'InvalidParameters',
        message: expect.stringContaining(message),
      });
    }
    expect([made(), daemon.notes('held')]).toEqual([before, []]);
    expect(statusText(daemon)).toMatch(/provisioning fails[^]*Provisioning fails\n +Gateway shop\/door: .*cannot set/);
  });

  it("takes over no object of someone else's, says so, and delays no other Gateway", async () => {
    const theirs = {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { namespace: 'shop', name: 'door-own' },
      spec: { template: { metadata: {} } },
    };
    const { cluster, read, provisioned, condition } = await start([theirs, door(), door({}, 'blog')]);
    await expectSoon(() => condition('Programmed')?.message).toContain(
      'a Deployment named door-own exists, and is not',
    );
    await until('the other Gateway', () => read('PodDisruptionBudget', 'door-own', 'blog'));
    expect(read('Deployment').spec).toEqual(theirs.spec);
    cluster.remove('Deployment', 'shop', 'door-own');
    await provisioned();
    await expectSoon(() => condition('Programmed').reason).toBe('AddressNotAssigned');
  });

  it('shares no certificate with another, and restarts its pods for a renewal', async () => {
    const { cluster, read, provisioned } = await start([door(), door({}, 'blog')]);
    await provisioned();
    const trusted = (namespace = 'shop') => atob(read('Secret', 'door-own', namespace)?.data['ca.crt'] ?? '');
    const first = trusted();
    await expectSoon(() => trusted('blog')).toContain('CERTIFICATE');
    expect(trusted('blog')).not.toContain(first);
    cluster.remove('Secret', 'shop', 'door-own');
    await expectSoon(() => read('Deployment').spec.template.metadata.annotations).toHaveProperty([
      'lockstep.internal/certificates',
    ]);
    expect([trusted().startsWith(first), trusted().length > first.length]).toEqual([true, true]);
  });

  it('has its objects renamed with its class, and not made again while they are deleted with it', async () => {
    const { cluster, daemon, read, made, provisioned } = await start([door(), gatewayClass('other.class')]);
    await provisioned();
    cluster.apply(door({ gatewayClassName: 'other.class' }));
    await expectSoon(() => made().length).toBe(14);
    await settled(daemon);
    expect(read('Deployment'), 'until a new pod serves').toBeDefined();
    const admin = made().find(({ metadata }) => /^gw-.*-admin$/.test(metadata.name))!.metadata.name;
    cluster.apply({
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: {
        namespace: 'shop',
        name: admin,
        labels: { [GATEWAY_LABEL]: 'door', 'kubernetes.io/service-name': admin },
      },
      addressType: 'IPv4',
      ports: [{ name: 'admin-tls', port: 1 }],
      endpoints: [{ addresses: ['127.0.0.1'], targetRef: { kind: 'Pod', name: 'new' } }],
    });
    await expectSoon(() => made().map(({ metadata }) => metadata.name)).toEqual(
      Array(7).fill(expect.stringMatching(/^gw-door-other-class-\w{8}/)),
    );
    const deleting = read('Gateway', 'door');
    cluster.apply({ ...deleting, metadata: { ...deleting.metadata, deletionTimestamp: '2030-01-01T00:00:00Z' } });
    for (const { kind, metadata } of made()) cluster.remove(kind as never, 'shop', metadata.name);
    await until('a refusal', () => daemon.inputs.some((one: any) => /has been deleted/.test(one.result?.message)));
    expect([made(), daemon.notes('call-failing')]).toEqual([[], []]);
  });

  it('is not said to be rolled back while its pods are missing, and its own Service is no change to undo', async () => {
    const { cluster, read, provisioned } = await start();
    await provisioned();
    const operator = new Operator(cluster.port('operator'));
    const good = await operator.now();
    cluster.apply(door({ listeners: [{ ...HTTP, port: 81 }] }));
    await expectSoon(() => read('Service').spec.ports[0].port).toBe(81);
    expect((await operator.history()).changes.map(({ key }) => key)).toEqual(['Gateway/shop/door']);
    expect(await operator.rollback(good)).toMatch(/Gateway shop\/door does not serve it all yet/);

    await operator.resume();
    cluster.remove('Gateway', 'shop', 'door');
    await expect(operator.rollback(good)).rejects.toThrow('Gateway shop/door was deleted with its pods');
  });

  it('tells of a right that Lockstep lacks', async () => {
    const { cluster, daemon, condition } = await start([]);
    cluster.intercept = ({ verb }) => (verb === 'apply' ? failure('forbidden', 'no right to patch') : undefined);
    cluster.apply(door());
    await expectSoon(() => condition('Programmed')).toMatchObject({
      reason: 'NoResources',
      message: expect.stringContaining('no right to patch'),
    });
    expect(statusText(daemon)).toMatch(/Provisioning fails\n +Gateway shop\/door: .*no right to patch/);
  });

  it('gets nothing unless provisioning is on, and its class says so', async () => {
    const { read, made } = await start([door()], { 'provision-gateways': 'false' });
    await expectSoon(() => JSON.stringify(read('GatewayClass', 'own', '').status)).toContain('--provision-gateways');
    expect(made()).toEqual([]);
  });
});
