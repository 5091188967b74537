import { isKind } from '../../model/kinds.ts';
import type { Kind } from '../../model/kinds.ts';
import { runsFilters } from '../../model/plan.ts';
import type { Profile } from '../../model/plan.ts';

type Need = (profile: Profile) => boolean;

const always: Need = () => true;
const expressions: Need = ({ flavor }) => flavor === 'expressions';
const lua: Need = runsFilters;
const companion: Need = ({ hasExtensions }) => hasExtensions === true;

/** The features whose conformance tests all pass, in order, each with what it needs of every node. */
const FEATURES: Readonly<Record<string, Need>> = {
  BackendTLSPolicy: companion,
  BackendTLSPolicySANValidation: companion,
  GRPCRoute: expressions,
  GRPCRouteNamedRouteRule: expressions,
  Gateway: always,
  GatewayAddressEmpty: always,
  GatewayBackendClientCertificate: companion,
  GatewayFrontendClientCertificateValidation: companion,
  GatewayFrontendClientCertificateValidationInsecureFallback: companion,
  GatewayHTTPListenerIsolation: expressions,
  GatewayHTTPSListenerDetectMisdirectedRequests: expressions,
  GatewayPort8080: always,
  HTTPRoute: always,
  HTTPRoute303RedirectStatusCode: lua,
  HTTPRoute307RedirectStatusCode: lua,
  HTTPRoute308RedirectStatusCode: lua,
  HTTPRouteBackendProtocolH2C: companion,
  HTTPRouteBackendProtocolWebSocket: always,
  HTTPRouteBackendRequestHeaderModification: lua,
  HTTPRouteBackendTimeout: always,
  HTTPRouteCORS: lua,
  HTTPRouteDestinationPortMatching: expressions,
  HTTPRouteHostRewrite: always,
  HTTPRouteMethodMatching: expressions,
  HTTPRouteNamedRouteRule: always,
  HTTPRouteParentRefPort: expressions,
  HTTPRoutePathRedirect: lua,
  HTTPRoutePathRewrite: always,
  HTTPRoutePortRedirect: lua,
  HTTPRouteQueryParamMatching: expressions,
  HTTPRouteRequestMirror: companion,
  HTTPRouteRequestMultipleMirrors: companion,
  HTTPRouteRequestPercentageMirror: companion,
  HTTPRouteRequestTimeout: always,
  HTTPRouteResponseHeaderModification: always,
  HTTPRouteRetry: companion,
  HTTPRouteSchemeRedirect: lua,
  ListenerSet: always,
  ReferenceGrant: always,
  TCPRoute: always,
  TLSRoute: expressions,
  TLSRouteModeMixed: expressions,
  TLSRouteModeTerminate: expressions,
  UDPRoute: always,
};

/** A feature that is named after a kind needs that kind to be watched. */
export function featuresOf(profiles: readonly Profile[], watched: readonly Kind[] | undefined): string[] {
  const isWatched = (feature: string): boolean => {
    const kind = /^[A-Z]+Route|^BackendTLSPolicy/.exec(feature)?.[0] ?? feature;
    return !watched || !isKind(kind) || watched.includes(kind);
  };
  return Object.entries(FEATURES)
    .filter(([name, need]) => isWatched(name) && (need === always || (profiles.length > 0 && profiles.every(need))))
    .map(([name]) => name);
}
