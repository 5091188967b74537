// What the chart makes of its values.
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { namespace, READINESS_GATE, startCluster } from '../harness/index.ts';
import { runHelm } from './helm.ts';

const render = (...values: (string | object)[]) => runHelm(undefined, 'template', 'full', ...values);
const objectsIn = (text: string) => parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);

async function rendered(values: object) {
  const objects = objectsIn(await render(values));
  const find = (kind: string, name: string) =>
    objects.find((one) => one.kind === kind && one.metadata.name === `full-${name}`);
  return { objects, find, pod: (name: string) => find('Deployment', name).spec.template };
}

const FROM_SECRET = { valueFrom: { secretKeyRef: { name: 'mine', key: 'a' } } };
const ADDITIONS = {
  env: [{ name: 'TOKEN', ...FROM_SECRET }],
  envFrom: [{ secretRef: { name: 'mine' } }],
  sidecars: [{ name: 'agent', image: 'agent', ports: [{ containerPort: 9100 }] }],
  podLabels: { tier: 1 },
  podSpec: { containers: [{ name: 'shipper', image: 'shipper' }] },
  disruptionBudget: { minAvailable: '50%' },
};
const PORTS = [{ name: 'proxy', nodePort: 30080 }, { port: 443, nodePort: 30443 }, { port: 9200 }];

describe('the chart', () => {
  it('renders valid objects with every option on, and refuses a value that it does not know', async () => {
    const cluster = await startCluster();
    await cluster.api.create(namespace('full'));
    const text = await render(
      'controller.journal.storage=persistentVolume,controller.dedicatedFleetNamespaces={default},controller.flags.vet-limit=1000000',
      'gateway.replicas=null,gateway.ipv6=true,gateway.config.untrusted_lua=false,gateway.podSpec.nodeSelector.pool=edge',
      'gateway.streams[0].port=53,gateway.streams[0].containerPort=9053,gateway.streams[0].protocol=UDP',
      'gateway.config.plugins=bundled\\,mine,gateway.config.lua_package_path=/opt/?.lua;;',
      'gateway.podSpec.readinessGates[0].conditionType=example.test/registered,fixedUser=false',
      'tls.generate=false,monitoring.enabled=true,monitoring.labels.team=edge,createClasses=false',
      'gateway.autoscaling.enabled=true,gateway.autoscaling.targetMemoryUtilizationPercentage=80,gateway.metrics=true',
      { gateway: { ...ADDITIONS, service: { spec: { ports: PORTS } } }, controller: ADDITIONS },
    );
    const objects = objectsIn(text);
    const items = objects.filter(({ apiVersion }) => !apiVersion.startsWith('monitoring.'));
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    expect(await cluster.kubectl(['create', '--dry-run=server', '-f', '-'], list)).toContain('statefulset');
    expect(objects.map(({ kind }) => kind)).not.toContain('Secret');
    const { readinessGates } = objects.find(({ kind }) => kind === 'Deployment').spec.template.spec;
    expect(readinessGates).toEqual([{ conditionType: READINESS_GATE }, { conditionType: 'example.test/registered' }]);
    expect(text).not.toMatch(/runAsUser|runAsGroup|fsGroup/);
    for (const part of ['--vet-limit=1000000', '0.0.0.0:9053 udp reuseport, [::]:9053', 'job="full/full-controller"']) {
      expect(text).toContain(part);
    }
    for (const merged of ['value: bundled,mine,lockstep', 'value: /etc/lockstep/lua/?.lua;/opt/?.lua;;'])
      expect(text).toContain(merged);
    expect(await render('gateway.companionPlugin=false')).not.toMatch(/\.lua|KONG_PLUGINS/);
    await expect(render('gateway.replica=3')).rejects.toThrow('replica');
  });

  it('renders the same every time', async () => {
    expect(await render()).toBe(await render());
  });

  it.for(['controller', 'gateway'])('keeps all that is added to the %s', async (name) => {
    const { find, pod } = await rendered({ [name]: ADDITIONS });
    const [own, ...others] = pod(name).spec.containers;
    expect(others.map((one) => one.name)).toEqual(['shipper', 'agent']);
    expect(own).toMatchObject({ env: expect.arrayContaining(ADDITIONS.env), envFrom: ADDITIONS.envFrom });
    expect(pod(name).metadata.labels).toMatchObject({ tier: '1', 'app.kubernetes.io/component': name });
    const { minAvailable, maxUnavailable } = find('PodDisruptionBudget', name).spec;
    expect([minAvailable, maxUnavailable]).toEqual(['50%', undefined]);
  });

  it("merges a Service's ports, and lets traffic reach them and a sidecar's", async () => {
    const { find } = await rendered({ gateway: { ...ADDITIONS, service: { spec: { ports: PORTS } } } });
    expect(find('Service', 'proxy').spec.ports).toMatchObject([
      { name: 'proxy', port: 80, targetPort: 8000, nodePort: 30080 },
      { name: 'proxy-tls', port: 443, targetPort: 8443, nodePort: 30443 },
      { name: 'port-9200', port: 9200 },
    ]);
    const [open] = find('NetworkPolicy', 'admin').spec.ingress;
    expect(open.ports.map(({ port }) => port)).toEqual([8100, 8000, 8443, 9200, 9100]);
  });

  it("lets a variable replace the chart's own setting", async () => {
    const { pod } = await rendered({
      controller: { env: { CONTROLLER_LOG_FORMAT: 'text' } },
      gateway: { env: { KONG_PLUGINS: 'bundled,mine', KONG_PREFIX: FROM_SECRET, LIMIT: 1_000_000 } },
    });
    expect(pod('controller').spec.containers[0].args.join()).not.toContain('log-format');
    const { env } = pod('gateway').spec.containers[0];
    expect(env.filter(({ name }) => /LIMIT|PREFIX|PLUGINS/.test(name))).toEqual([
      { name: 'KONG_PREFIX', ...FROM_SECRET },
      { name: 'LIMIT', value: '1000000' },
      { name: 'KONG_PLUGINS', value: 'bundled,mine,lockstep' },
    ]);
  });

  it('puts no secret flag in a pod, and replaces the pod when one changes', async () => {
    const names = ['kong-admin-token', 'kong-admin-header', 'kong-admin-tls-client-key', 'admission-webhook-key'];
    const withValue = (value: string) =>
      rendered({ controller: { flags: Object.fromEntries(names.map((name) => [name, value])) } });
    const [one, other] = [await withValue('hush'), await withValue('hush too')];
    expect(JSON.stringify(one.pod('controller'))).not.toContain('hush');
    expect(Object.values(one.find('Secret', 'controller-flags').data)).toEqual(names.map(() => btoa('hush')));
    expect(one.pod('controller')).not.toEqual(other.pod('controller'));
  });

  it('leaves the count of gateways to its autoscaler, and extra objects as they are written', async () => {
    const extra = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'mine' }, data: { a: '{{ .Values }}' } };
    const { objects, find } = await rendered({ gateway: { autoscaling: { enabled: true } }, extraObjects: [extra] });
    expect(find('Deployment', 'gateway').spec).not.toHaveProperty('replicas');
    expect(find('HorizontalPodAutoscaler', 'gateway').spec.scaleTargetRef.name).toBe('full-gateway');
    expect(objects).toContainEqual(extra);
  });

  it.for([
    ['a sidecar cannot be named kong', { gateway: { podSpec: { containers: [{ name: 'kong' }] } } }],
    ['podLabels cannot set', { gateway: { podLabels: { 'app.kubernetes.io/name': 'mine' } } }],
    ['cannot set the selector', { gateway: { service: { spec: { selector: { a: 'b' } } } } }],
    ['cannot publish the Admin API', { gateway: { service: { spec: { ports: [{ port: 8444 }] } } } }],
    ['has no port number', { gateway: { service: { spec: { ports: [{ name: 'http', nodePort: 30080 }] } } } }],
    ['as a plain value', { gateway: { env: { KONG_PLUGINS: FROM_SECRET } } }],
    ['keep one', { gateway: { env: { KONG_LOG_LEVEL: 'warn' }, config: { log_level: 'info' } } }],
    ['keep one', { controller: { env: { CONTROLLER_LOG_LEVEL: 'warn' }, flags: { 'log-level': 'info' } } }],
    ['cannot set CONTROLLER_ELECTION_ID', { controller: { env: { CONTROLLER_ELECTION_ID: 'mine' } } }],
    ['--reset-then-reuse-values', { provisioning: null }],
    ['cannot issue certificates', { controller: { flags: { shadow: true } } }],
    ['not both', { controller: { disruptionBudget: { minAvailable: 1, maxUnavailable: 1 } } }],
    ['requests.cpu', { gateway: { autoscaling: { enabled: true }, resources: { requests: { cpu: null } } } }],
  ] as const)('refuses what it cannot merge: %s', async ([message, values]) => {
    await expect(render(values)).rejects.toThrow(message);
  });
});
