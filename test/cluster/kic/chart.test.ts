// The daemon as Kong's `ingress` chart starts it, with nothing changed but the image.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { makeCertificate } from '../../support/certificates.ts';
import { envList } from '../harness/deployment.ts';
import {
  deployGateways,
  gateway,
  gatewayClass,
  namespace,
  service,
  startCluster,
  tlsSecret,
  waitFor,
  type KubeObject,
} from '../harness/index.ts';
import { IN_OWN_NAMESPACE, ON_CLUSTER_KINDS, ON_NAMESPACED_KINDS } from '../spine/kic-rbac.ts';
import {
  addBackend,
  daemonOf,
  KEY_HOLDER,
  plugin,
  refusalOf,
  rolledOut,
  route,
  routeCondition,
  served,
  warningsOn,
  WITH_KEY,
} from '../support/index.ts';

const LEASE = 'kong-ingress-controller-leader-kong';
const OWN = { namespace: 'kong', name: 'kong-controller' };
const WEBHOOK = { namespace: 'kong', name: 'kong-controller-validation-webhook' };

async function controllerObjects(): Promise<KubeObject[]> {
  const pair = await makeCertificate({ names: [`${WEBHOOK.name}.kong.svc`] });
  const labels = { app: OWN.name };
  const container = {
    name: 'ingress-controller',
    image: 'lockstep',
    env: [
      { name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      { name: 'POD_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
      ...envList({
        CONTROLLER_ADMISSION_WEBHOOK_LISTEN: '0.0.0.0:8080',
        CONTROLLER_ELECTION_ID: LEASE,
        CONTROLLER_INGRESS_CLASS: 'kong',
        CONTROLLER_KONG_ADMIN_SVC: 'kong/kong-gateway-admin',
        CONTROLLER_KONG_ADMIN_TLS_SKIP_VERIFY: 'true',
        CONTROLLER_PUBLISH_SERVICE: 'kong/kong-gateway-proxy',
      }),
    ],
    ports: [{ name: 'webhook', containerPort: 8080 }],
    readinessProbe: { httpGet: { path: '/readyz', port: 10254 }, timeoutSeconds: 5 },
    volumeMounts: [{ name: 'webhook', mountPath: '/admission-webhook' }],
  };
  const volumes = [{ name: 'webhook', secret: { secretName: WEBHOOK.name } }];
  const template = { metadata: { labels }, spec: { serviceAccountName: OWN.name, containers: [container], volumes } };
  const webhook = {
    name: 'validations.kong.konghq.com',
    admissionReviewVersions: ['v1beta1'],
    failurePolicy: 'Ignore',
    sideEffects: 'None',
    clientConfig: { service: WEBHOOK, caBundle: btoa(pair.cert) },
    rules: [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE'], resources: ['kongplugins', 'httproutes'] }],
  };
  return [
    tlsSecret({ ...WEBHOOK, ...pair }),
    service({ ...WEBHOOK, spec: { selector: labels, ports: [{ name: 'webhook', port: 443, targetPort: 'webhook' }] } }),
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata: OWN, spec: { selector: { matchLabels: labels }, template } },
    {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: 'kong' },
      webhooks: [webhook],
    },
  ];
}

it("runs with the environment, ports and rights of KIC's chart, where no file can be written", async () => {
  const cluster = await startCluster();
  const { api } = cluster;
  await api.create(namespace('kong'));
  const rules = [...ON_CLUSTER_KINDS, ...ON_NAMESPACED_KINDS];
  await cluster.serviceAccount({ ...OWN, rules, namespaceRules: IN_OWN_NAMESPACE });
  await addBackend(cluster, 'web');
  await api.applyAll([
    gatewayClass(),
    gateway(),
    ...KEY_HOLDER,
    plugin('auth', 'key-auth'),
    route('shop', { plugins: 'auth' }),
    {
      apiVersion: 'configuration.konghq.com/v1beta1',
      kind: 'TCPIngress',
      metadata: { namespace: 'default', name: 'db', annotations: { 'kubernetes.io/ingress.class': 'kong' } },
      spec: { rules: [{ port: 9000, backend: { serviceName: 'web', servicePort: 80 } }] },
    },
  ]);
  const options = { name: 'kong-gateway', namespace: 'kong', flavor: 'traditional', gate: false } as const;
  const gateways = await deployGateways(cluster, options);
  await api.createAll(await controllerObjects());

  const [pod] = await rolledOut(cluster, 'kong', OWN.name);
  const daemon = daemonOf(pod!);
  await served(await gateways.waitReady(), '/shop', 'web', { headers: WITH_KEY });
  await served(gateways, '/shop', 401);
  await routeCondition(cluster, 'shop', 'Programmed', 'True');
  expect((await daemon.healthz()).status).toBe(200);
  expect((await api.get('Lease', `kong/${LEASE}`))['spec'].holderIdentity).toContain(pod!.name);

  const metrics = await daemon.metrics();
  expect(metrics.sum('ingress_controller_configuration_push_count', { success: 'true' })).toBeGreaterThan(0);
  const weakened = async () =>
    (await daemon.metrics()).samples.filter(({ name }) => name === 'lockstep_promise_weakened');
  // That chart lets no Secret be written.
  await expect
    .poll(weakened)
    .toMatchObject([{ labels: { id: 'no-readiness-gate' } }, { labels: { id: 'brake-unusable' } }]);
  const fieldSelector = `reason=KongConfigurationSucceeded,involvedObject.name=${pod!.name}`;
  await waitFor('an Event', async () => (await api.list('Event', { namespace: 'kong', fieldSelector })).length);
  await expect
    .poll(() => warningsOn(cluster, 'TCPIngress', 'db'))
    .toMatchObject([{ message: expect.stringContaining('use a TCPRoute') }]);

  const refusal = await refusalOf(cluster, plugin('limit', 'rate-limiting', { minute: 'soon' }));
  expect(refusal).toContain('config.minute');
  await api.create(route('early', { plugins: 'not-yet' }));
  await served(gateways, '/early', 500);

  const { pid } = daemon.process;
  for (const folder of ['', '/app', '/app/dist', '/admission-webhook']) {
    expect(() => writeFileSync(`/proc/${pid}/root${folder}/file`, '')).toThrow('EROFS');
  }
  expect(readFileSync(`/proc/${pid}/environ`, 'utf8')).not.toContain('KUBECONFIG');
  expect(await daemon.stop()).toEqual({ code: 0, signal: null });
  expect(daemon.process.stderr().replace(/^.* id=brake-unusable .*$/m, '')).not.toMatch(
    /\berror\b|EROFS|EACCES|ENOENT|forbidden/i,
  );
});
