import { join } from 'node:path';
import { readManifests } from '../../src/adapters/files/index.ts';
import { compileFleets } from '../../src/cli/check/compile.ts';
import { complete, servedBy } from '../../src/cli/check/input.ts';
import { openKong } from '../../src/cli/check/kong.ts';
import { diff } from '../../src/cli/diff/diff.ts';
import { readFlags } from '../../src/cli/flags/index.ts';
import type { Profile } from '../../src/model/plan.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { Line } from '../../src/query/diff/index.ts';
import { parseRequest, tracer, type AskedRequest } from '../../src/query/index.ts';
import { Vault } from '../../src/streams/index.ts';
import { scratch } from '../adapters/files/scratch.ts';

export const FLAVORS = ['traditional', 'traditional_compatible', 'expressions'] as const;

const optionsFor = (routerFlavor: Profile['flavor']) => ({
  flags: readFlags({ 'trusted-namespaces': 'platform,default' }, {}),
  assume: [],
  routerFlavor,
});

function saved(objects: readonly RawObject[]): string {
  return join(
    scratch({ 'all.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }) }).dir,
    'all.json',
  );
}

/** The shared fleet, as `trace --manifests` compiles it. */
export async function served(objects: readonly RawObject[], flavor: Profile['flavor']) {
  const options = optionsFor(flavor);
  const completed = complete(await readManifests([saved(objects)]), options);
  const vault = new Vault(new Uint8Array(32));
  const kong = await openKong(options, vault, () => false);
  const fleets = servedBy((await compileFleets(completed.objects, completed.settings, kong, vault)).fleets, completed);
  const traceOf = tracer(fleets);
  const trace = (asked: AskedRequest | string) =>
    traceOf(parseRequest(typeof asked === 'string' ? { url: asked } : asked));
  return { plan: fleets[0]!.plan, vault, trace };
}

export function diffed(
  before: readonly RawObject[],
  after: readonly RawObject[],
  flavor: Profile['flavor'] = 'expressions',
) {
  return diff(saved(before), saved(after), optionsFor(flavor));
}

/** By the line's own words, and by the objects whose rules took the request. */
export function covers(
  { requests, before, after }: Line,
  asked: AskedRequest,
  owners: readonly (string | undefined)[],
): boolean {
  const { protocol, method, host, path, headers, query } = parseRequest(asked);
  const [, methods, pattern = '', spelt = '', exact, conditions, scheme] =
    /^(?:([A-Z]+(?: or [A-Z]+)*) )?([^/ ]+)( ~\S+|\/\S*)( \(exactly\))?(?: with (.*?))?(?: over (HTTPS?))?$/.exec(
      requests,
    ) ?? [];
  const takesPath = spelt.startsWith(' ~')
    ? new RegExp(`^(?:${spelt.slice(2)})`).test(path)
    : exact
      ? path === spelt
      : path.startsWith(spelt);
  const isMet = (condition: string): boolean => {
    const [, mark, name = '', values = ''] = /^(\??)([\w-]+)(?:: |=)(.*)$/.exec(condition) ?? [];
    const [sent = ''] = (mark ? query : headers).get(name) ?? [];
    return values
      .split(' or ')
      .some((one) => new RegExp(one.startsWith('~') ? one.slice(1) : `^${one}$`, 'i').test(sent));
  };
  return (
    new RegExp(`^${pattern.replaceAll('.', '\\.').replace('*', '.+')}$`).test(host) &&
    takesPath &&
    (methods?.includes(method) ?? true) &&
    (scheme?.toLowerCase() ?? protocol) === protocol &&
    (conditions?.split(', ').every(isMet) ?? true) &&
    [before?.object, after?.object].every((object, side) => object === owners[side])
  );
}
