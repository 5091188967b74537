import { sortedUnique } from '../model/order.ts';
import type { Translator } from '../model/translation.ts';
import { decideConsumers } from './consumers/decisions.ts';
import { consumerOutput } from './consumers/output.ts';
import { consumerPluginScope } from './consumers/plugin-scope.ts';
import { consumerScope } from './consumers/scope.ts';
import { readyEndpoints } from './endpoints.ts';
import { extensionReach } from './extensions.ts';
import type { Reach } from './extensions.ts';
import {
  clientAuthorities,
  clientCertificates,
  gatewayCertificates,
  gatewaySniRequests,
} from './gateways/certificates.ts';
import { classVerdicts } from './gateways/classes.ts';
import { provisionsOf } from './gateways/infrastructure.ts';
import { placeGateways } from './gateways/placement.ts';
import { gatewayVerdicts } from './gateways/verdicts.ts';
import { referenceGrants } from './grants.ts';
import { presence } from './indexes.ts';
import { classParameters } from './ingress-class.ts';
import { decideIngresses, ingressModels } from './ingress/index.ts';
import { ingressNameFragments, ingressSniRequests } from './ingress/tls.ts';
import { ingressVerdicts } from './ingress/verdicts.ts';
import { lowerRoutes, lowerUpstreams, targetsFragment, validationRouteOf } from './kong/index.ts';
import { pluginAttacher } from './plugins/attach.ts';
import { pluginCatalog } from './plugins/catalog.ts';
import { consumerReferences } from './plugins/consumer-references.ts';
import { globalPlugins } from './plugins/globals.ts';
import { pluginVerdicts } from './plugins/verdicts.ts';
import { ROUTE_KINDS } from './routes/attachment.ts';
import { attachRoutes } from './routes/conflicts.ts';
import { draftRoute, retainedRoute, routeInCommon } from './routes/draft.ts';
import { routeModels } from './routes/models.ts';
import { routeVerdicts } from './routes/verdicts.ts';
import { decideServices, serviceNeeds } from './services.ts';
import { tenantsAllowed } from './tenants/allowed-tenants.ts';
import { hostRights } from './tenants/host-rights.ts';
import { isolateTenants } from './tenants/index.ts';
import { hostReservations } from './tenants/reservations.ts';
import { pairedFragments } from './tls/alternates.ts';
import { certificateAuthorities } from './tls/authorities.ts';
import { bundleFragments } from './tls/bundles.ts';
import { decideKeyPairs, keyPairFragments } from './tls/key-pairs.ts';
import { decideTlsPolicies, tlsPolicyOutput } from './tls/policies.ts';
import { deeperNameFragments, sniWinners } from './tls/server-names.ts';
import { sharedPods } from './tls/shared-pods.ts';
import { backendVerdicts, decideUpstreamPolicies } from './upstream-policies.ts';
import { kongLicenses } from './licenses.ts';
import { kongVaults } from './vaults.ts';

/** Declares the derivations, in the order in which they run. Each may read only those declared before it. */
export const translate: Translator = (inputs) => {
  const { graph, store, overlay, settings, fleet } = inputs;
  const mayRefer = referenceGrants(inputs);

  const hasPcre = (): boolean => sortedUnique(fleet('profiles').map(({ flavor }) => flavor)).join() === 'traditional';
  const hasCompanion = (): boolean => fleet('profiles').length > 0 && fleet('profiles').every((one) => one.takesDeltas);
  const extensions = (): Reach => extensionReach(fleet('profiles'));

  const catalog = pluginCatalog(inputs, mayRefer);
  const globals = globalPlugins(inputs, catalog);
  const allowedTenants = tenantsAllowed(inputs);
  const consumerRefs = consumerReferences(inputs, catalog, allowedTenants);
  const attach = pluginAttacher(inputs, catalog, consumerRefs, globals.withheld);
  const reservations = hostReservations(inputs);

  const vaults = kongVaults(inputs);
  const licenses = kongLicenses(inputs);
  const parameters = classParameters(inputs);
  const keyPairs = decideKeyPairs(overlay);
  const authorities = certificateAuthorities(inputs);
  const policies = decideUpstreamPolicies(inputs);
  const services = decideServices(inputs, attach, { keyPairs, authorities });
  const gateways = placeGateways(inputs, mayRefer, reservations);
  const provisions = provisionsOf(inputs, gateways);
  const rights = hostRights(inputs, reservations, gateways);
  const tlsPolicies = decideTlsPolicies(inputs);
  const abilities = { hasPcre, hasCompanion, extensions };
  const deps = { store, settings, mayRefer, catalog, attach, services, tlsPolicies, parameters, ...abilities };
  const ingresses = decideIngresses(inputs, deps);

  const ingressNames = ingressSniRequests(graph, ingresses, keyPairs, rights);
  const winners = sniWinners(graph, [gatewaySniRequests(graph, gateways, keyPairs, reservations), ingressNames]);
  const certificates = gatewayCertificates(inputs, gateways, keyPairs, winners, reservations);
  const clients = clientCertificates(graph, gateways, keyPairs);

  const attached = attachRoutes(inputs, { store, gateways, reservations });
  const decisions = overlay.onDemand(
    'route',
    { kinds: ROUTE_KINDS, retention: 'allowed', retain: retainedRoute, inCommon: routeInCommon },
    (route) => draftRoute(deps, route),
  );
  const routeParts = { ...deps, gateways, reservations, clients, attached, decisions };

  const models = routeModels(graph, routeParts);
  const ofIngresses = ingressModels(graph, ingresses, rights);
  const allRoutes = [models, ofIngresses];
  const { endpointsOf, warnings: onEndpoints } = readyEndpoints(inputs, services, parameters, allRoutes);
  const inScope = consumerScope(inputs, routeParts, globals);
  const consumers = decideConsumers(inputs, catalog, attach, inScope, consumerPluginScope(inputs, allRoutes));
  const isolated = isolateTenants(inputs, {
    routes: models,
    ingresses: ofIngresses,
    consumers,
    allowedTenants,
    consumerRefs,
    rights,
    globals: globals.running,
    finish: sharedPods(graph, allRoutes, endpointsOf),
  });
  const consumerOutputs = consumerOutput(graph, consumers, isolated.isGroupGiven);

  const routes = lowerRoutes(graph, {
    ...isolated,
    profiles: () => fleet('profiles'),
    endpointsOf,
    upstreamPerService: settings.upstreamPerService,
  });
  const upstreams = lowerUpstreams(graph, routes.upstreams, endpointsOf, (key) => policies.get(key).served?.fields);

  const lowering = { ruleFaults: routes.ruleFaults, overlaps: isolated.overlaps };
  const verdicts = routeVerdicts(inputs, routeParts, lowering);
  const attachedRoutes = graph.tally('listener.routes', verdicts, ({ listeners }) => listeners);
  const backendTls = tlsPolicyOutput(inputs, tlsPolicies, verdicts);
  const onIngresses = ingressVerdicts(inputs, { ...ingresses, keyPairs, winners, rights }, lowering);
  const needs = serviceNeeds(graph, services);
  const keyPairUsers = [
    graph.each('sni.secret', winners, ({ secret }) => secret),
    graph.each('gateway.client-secret', clients, ({ shown }) => shown?.secret),
    graph.each('service.client-secret', needs, ({ clientCertificate }) => clientCertificate),
  ];
  const pluginUsers = [
    presence(graph, 'plugin.asked-by-ingresses', onIngresses, ({ plugins }) => plugins),
    presence(graph, 'plugin.asked-by-routes', verdicts, ({ plugins }) => plugins),
    presence(graph, 'plugin.asked-by-consumers', consumers, ({ named }) => named),
  ];

  return {
    config: [
      routes.fragments,
      routes.services,
      routes.unmatched,
      routes.wildcards,
      upstreams.fragments,
      certificates.fragments,
      ingressNameFragments(graph, ingressNames, winners),
      keyPairFragments(graph, keyPairs, keyPairUsers),
      pairedFragments(graph, keyPairs, winners),
      authorities.fragments(graph.each('service.authorities', needs, (each) => each.authorities)),
      bundleFragments(graph, [backendTls.authorities, clientAuthorities(graph, gateways)]),
      consumerOutputs.fragments,
      globals.fragments,
      vaults.fragments,
      licenses.fragments,
      deeperNameFragments(graph, models, winners),
    ],
    targets: upstreams.targets,
    targetsOf: (upstream) => targetsFragment(upstream, endpointsOf),
    verdicts: [
      classVerdicts(inputs),
      ...gatewayVerdicts(inputs, { gateways, certificates, provisions, clients, attachedRoutes }),
      verdicts,
      onIngresses,
      parameters.verdicts,
      ...backendVerdicts(inputs, policies, needs, onEndpoints),
      authorities.verdicts,
      backendTls.verdicts,
      vaults.verdicts,
      licenses.verdicts,
      reservations.verdicts,
      consumerOutputs.verdicts,
      pluginVerdicts(inputs, catalog, globals, pluginUsers),
    ],
    routes: [isolated.routes, isolated.ingresses],
    ruleFaults: routes.ruleFaults,
    waiting: graph.each('route.waiting', allRoutes, (model) => model.waiting),
    globals: globals.health,
    provisions,
    keptOut: isolated.keptOut,
    validationRoutes: graph.memo('plugin.validation-route', (key) => {
      const { wanted, snapshot } = catalog.decisions.get(key);
      return snapshot && wanted?.faults.length === 0
        ? { lowered: validationRouteOf(wanted.model), snapshot }
        : undefined;
    }),
  };
};
