// What someone who comes from KIC 3.5 has in their values files, dashboards and alerts.
import { describe, expect, it } from 'vitest';
import { readFlags } from '../../src/cli/flags/index.ts';
import { remarksOn } from '../../src/cli/flags/remarks.ts';
import { startWorld, until } from '../support/daemon.ts';
import { FOUNDATION, plugin, route, service } from '../support/manifests.ts';

const words = (text: string) => text.trim().split(/\s+/);
const variables = (settings: string[]) =>
  Object.fromEntries(
    settings.map((setting) => {
      const [name = '', ...value] = setting.split('=');
      return [`CONTROLLER_${name.toUpperCase().replaceAll('-', '_')}`, value.join('=')];
    }),
  );

const CONTROLLERS = words(`
  gwapi-gateway gwapi-httproute gwapi-grpcroute gwapi-reference-grant ingress-networkingv1 ingress-class-networkingv1
  ingress-class-parameters service kongplugin kongclusterplugin kongconsumer kongingress tcpingress udpingress
  kong-upstream-policy kong-service-facade kong-vault kong-license kong-custom-entity`);

const TAKEN = words(`
  kong-admin-svc=kong/admin kong-admin-svc-port-names=admin kong-admin-url=http://localhost:8001
  kong-admin-init-retries=60 kong-admin-init-retry-delay=1s kong-admin-tls-skip-verify=true
  kong-admin-tls-server-name=kong kong-admin-ca-cert=pem kong-admin-ca-cert-file=f kong-admin-tls-client-cert=pem
  kong-admin-tls-client-cert-file=f kong-admin-tls-client-key=pem kong-admin-tls-client-key-file=f kong-admin-token=t
  kong-admin-token-file=f kong-admin-header=a:b gateway-discovery-readiness-check-interval=10s
  gateway-discovery-readiness-check-timeout=5s proxy-sync-seconds=0.5 proxy-timeout-seconds=30.5
  init-cache-sync-duration=5s cache-sync-timeout=2m0s sync-period=10h enable-reverse-sync=true
  use-last-valid-config-for-fallback=true ingress-class=kong gateway-api-controller-name=example.test/kong
  gateway-to-reconcile=kong/edge watch-namespace=a,b secret-label-selector=konghq.com/secret
  configmap-label-selector=konghq.com/configmap publish-service=kong/proxy publish-service-udp=kong/udp
  publish-status-address=127.0.0.1 publish-status-address-udp=127.0.0.1 update-status=false
  update-status-queue-buffer-size=8192 emit-kubernetes-events=false election-id=5b374a9e.konghq.com
  election-namespace=kong force-leader-election=enabled combined-services-from-different-httproutes=true
  enable-drain-support=true cluster-domain=cluster.local admission-webhook-listen=0.0.0.0:8080
  admission-webhook-cert=pem admission-webhook-cert-file=f admission-webhook-key=pem admission-webhook-key-file=f
  health-probe-bind-address=:10254 metrics-bind-address=:10255 metrics-access-filter=off dump-config=true
  dump-sensitive-config=true profiling=true diagnostic-server-port=10256 log-level=trace log-format=json kubeconfig=f
  apiserver-host=https://localhost apiserver-qps=100 apiserver-burst=300 term-delay=0s kong-admin-concurrency=10
  kong-admin-filter-tag=managed skip-ca-certificates=false anonymous-reports=false gateway-discovery-dns-strategy=ip
  konnect-sync-enabled=false konnect-licensing-enabled=false konnect-license-storage-enabled=true
  konnect-initial-license-polling-period=1m konnect-license-polling-period=12h konnect-control-plane-id=id
  konnect-runtime-group-id=id konnect-address=https://localhost konnect-tls-client-cert=pem
  konnect-tls-client-cert-file=f konnect-tls-client-key=pem konnect-tls-client-key-file=f
  konnect-upload-config-period=30s konnect-config-sync-concurrency=4 konnect-refresh-node-period=1m
  konnect-disable-consumers-sync=true`);

const GATES = words(
  'FillIDs KongCustomEntity SanitizeKonnectConfigDumps FallbackConfiguration GatewayAlpha RewriteURIs',
);

const remarks = (...settings: string[]) => remarksOn(readFlags({}, variables(settings)), variables(settings));

describe("KIC's flags", () => {
  it('are all known, with values as KIC takes them', () => {
    const settings = [...TAKEN, ...CONTROLLERS.map((name) => `enable-controller-${name}=false`)];
    expect([...readFlags({}, variables(settings)).given].sort()).toEqual(
      settings.map((setting) => setting.replace(/=.*/, '')).sort(),
    );
    expect(remarks(...settings).filter((line) => !/^--[-\w]+ has no effect(\. \S.*| beside .*)\.$/.test(line))).toEqual(
      [],
    );
    for (const on of [true, false]) {
      expect(() => remarks(`feature-gates=${GATES.map((gate) => `${gate}=${on}`).join(',')}`)).not.toThrow();
    }
  });

  it('get one line each when they no longer matter, as does a variable that is no flag', () => {
    expect(remarks('proxy-sync-seconds=1', 'feature-gates=FillIDs=false', 'log-levle=debug', 'log-level=info')).toEqual(
      [
        expect.stringMatching(/^--proxy-sync-seconds has no effect\. A change is pushed/),
        expect.stringMatching(/^Feature gate FillIDs=false has no effect/),
        'CONTROLLER_LOG_LEVLE has no effect. There is no such flag.',
      ],
    );
  });

  it.each([
    'konnect-sync-enabled=true',
    'konnect-licensing-enabled=true',
    'kong-workspace=team',
    'skip-ca-certificates=true',
    'metrics-access-filter=rbac',
    'feature-gates=KongServiceFacade=true',
  ])('are refused with a reason when they ask for what is not done: %s', (setting) => {
    expect(() => remarks(setting)).toThrow(/ is refused\. \w+/);
  });
});

describe("KIC's metrics and Events", () => {
  const PUSH = 'dataplane protocol success';
  const TWINNED = {
    configuration_push_count: 'counter dataplane failure_reason protocol success',
    configuration_push_duration_milliseconds: `histogram ${PUSH}`,
    configuration_push_size: `gauge ${PUSH}`,
    configuration_push_broken_resource_count: 'gauge dataplane',
    translation_count: 'counter success',
    translation_duration_milliseconds: 'histogram success',
    translation_broken_resource_count: 'gauge',
  };
  const METRICS = {
    ...TWINNED,
    ...Object.fromEntries(Object.entries(TWINNED).map(([name, shape]) => [`fallback_${name}`, shape])),
    configuration_push_last_successful: 'gauge dataplane',
    fallback_configuration_push_last: 'gauge dataplane',
    fallback_cache_generation_duration_milliseconds: 'histogram success',
    processed_config_snapshot_cache_hit: 'counter',
    processed_config_snapshot_cache_miss: 'counter',
  };

  it('have the same names, types, labels and reasons', async () => {
    const { world, cluster, daemon } = await startWorld({
      objects: [...FOUNDATION, service('web'), route('shop')],
      flags: { 'vet-limit': '0', 'settle-time': '0s' },
    });
    await world.podsReady();
    cluster.apply([plugin('limit', 'rate-limiting', { config: { minute: 'soon' } }), route('a', { plugins: 'limit' })]);
    await world.answers('/a', 500);
    cluster.apply([route('b', { plugins: 'typo' })]);
    await world.answers('/b', 500);
    cluster.apply([service('unused')]);

    const events = () =>
      cluster
        .all('Event')
        .map((event: any) => `${event.source.component} ${event.type} ${event.reason} ${event.involvedObject.kind}`);
    await expect
      .poll(events, { timeout: 30_000 })
      .toEqual(
        expect.arrayContaining([
          'kong-client Normal KongConfigurationSucceeded Pod',
          'kong-client Warning KongConfigurationApplyFailed Pod',
          'kong-client Normal FallbackKongConfigurationSucceeded Pod',
          'kong-client Warning KongConfigurationApplyFailed KongPlugin',
          'kong-client Warning KongConfigurationTranslationFailed HTTPRoute',
        ]),
      );

    await until('the last change to be seen', () => daemon.core.object('Service/default/unused'));
    const { body } = await daemon.get('/metrics');
    const shapes = [...body.matchAll(/^# TYPE ingress_controller_(\w+) (\w+)$/gm)].map(([, name, type]) => {
      const [, labels = ''] = new RegExp(`^ingress_controller_${name}(?:_sum)?\\{(.*)\\}`, 'm').exec(body) ?? [];
      const [first, ...others] = [...labels.matchAll(/(\w+)="/g)].map(([, label = '']) => label);
      return [name, first === 'instance_id' ? [type, ...others.sort()].join(' ') : 'no sample with an instance_id'];
    });
    expect(Object.fromEntries(shapes)).toEqual(METRICS);
  });
});
