import { digestOf } from '../../model/digest.ts';
import { partition } from '../../model/group.ts';
import type { Profile } from '../../model/plan.ts';
import type { SealedObject } from '../../model/sealed.ts';
import { isPlainHost } from '../hostnames.ts';
import { bindingsFor } from '../../model/routing-model.ts';
import type { Binding, PluginModel, RouteModel } from '../../model/routing-model.ts';
import { anyOf, hostTerm } from './expressions.ts';
import { lowerMatches, stemOf } from './placement.ts';
import type { Placed, Placement } from './placement.ts';
import { hostRank } from './precedence.ts';
import { Inexpressible, USE_EXPRESSIONS } from './rule-faults.ts';

type Group = readonly [Binding, ...Binding[]];

/** Equal for the bindings that can share a Kong route: those that differ only in names of equal rank. */
function shapeOf({ scheme, ports, host = '' }: Binding): string {
  return digestOf([scheme, ports, hostRank(host)]);
}

function byExpression(group: Group): SealedObject {
  const [{ ports, host = '' }] = group;
  const names = group.map((binding) =>
    [
      ...(binding.host ? [hostTerm(binding.host, 'tls.sni')] : []),
      ...binding.otherHosts.map((other) => `!(${hostTerm(other, 'tls.sni')})`),
    ].join(' && '),
  );
  const terms = [anyOf(ports.map((port) => `net.dst.port == ${port}`)), ...(names.includes('') ? [] : [anyOf(names)])];
  return { expression: terms.join(' && '), priority: hostRank(host) + 1 };
}

function byFields(group: Group): SealedObject {
  const [{ scheme, ports, host = '' }] = group;
  const destinations = ports.map((port) => ({ port }));
  if (scheme === 'tcp' || scheme === 'udp') return { destinations };
  if (!isPlainHost(host)) {
    throw new Inexpressible(`this router needs a hostname without a wildcard; name each one, or ${USE_EXPRESSIONS}`);
  }
  return { destinations, snis: group.map((binding) => binding.host ?? '') };
}

/** No two stream routes share a port and host name, so the host's rank alone decides precedence. */
export function placeStream(route: RouteModel, flavor: Profile['flavor']): Placed {
  const stem = stemOf(route.origin);
  const { results, ruleFaults } = lowerMatches(route, (rule, match) =>
    partition(bindingsFor(route, rule), shapeOf).map((group, position): Placement => ({
      name: `${stem}.${rule.index}.0${position > 0 ? `~${shapeOf(group[0]).slice(0, 8)}` : ''}`,
      rules: [rule],
      match,
      bindings: group,
      fields: { protocols: [group[0].scheme], ...(flavor === 'expressions' ? byExpression(group) : byFields(group)) },
      serviceStem: stem,
      matchesPrefix: false,
    })),
  );
  return { placements: results, ruleFaults };
}

const isStreamProtocol = (protocol: string): boolean => /^(tcp|udp|tls)/.test(protocol);

/** Kong takes any plugin on a stream route, and silently skips those that are not for streams. */
export function checkStreamGuards(plugins: readonly PluginModel[]): void {
  const runs = ({ type, protocols }: PluginModel): boolean =>
    protocols.length === 0 ? type === 'ip-restriction' : protocols.some(isStreamProtocol);
  const skipped = plugins.find(
    (plugin) =>
      plugin.guard &&
      plugin.enabled &&
      !plugin.consumers &&
      (!runs(plugin) || /^(pre|post)-function$/.test(plugin.type)),
  );
  if (!skipped) return;
  throw new Inexpressible(
    `the ${skipped.type} plugin would not guard its connections; remove it, or if it works on streams, list tcp in its protocols`,
  );
}

/** Kong also silently skips a stream-only plugin on an HTTP route. */
export function checkHttpGuards(plugins: readonly PluginModel[]): void {
  const skipped = plugins.find(
    ({ guard, consumers, protocols }) =>
      guard && !consumers && protocols.length > 0 && protocols.every(isStreamProtocol),
  );
  if (!skipped) return;
  throw new Inexpressible(
    `the ${skipped.type} plugin would not guard its requests; remove it, or list http and https in its protocols`,
  );
}
