// `trace` and `diff` against real Kong. The fake one shares their router and runs no Lua, so it could prove nothing.
import { once } from 'node:events';
import * as plain from 'node:http';
import * as secure from 'node:https';
import { text } from 'node:stream/consumers';
import { dequal } from 'dequal';
import { afterAll, describe, expect, it } from 'vitest';
import { parseKey } from '../../src/model/keys.ts';
import type { Profile } from '../../src/model/plan.ts';
import { isSealed } from '../../src/model/sealed.ts';
import { parseRequest, type AskedRequest } from '../../src/query/index.ts';
import { Dice } from '../simulator/dice.ts';
import { makeCertificate } from '../support/certificates.ts';
import { entitiesOf } from '../support/compile.ts';
import { times } from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { visit } from '../support/visit.ts';
import { Rig } from '../translate/kong/rig.ts';
import { BACKENDS, CREDENTIALS, draw, edit, manifestsOf, requestOf, type Drawn } from './random-manifests.ts';
import { covers, diffed, FLAVORS, served } from './served.ts';

const [SETS, PAIRS, REQUESTS] = [100, 100, 100];
const FIRST_SEED = Number(process.env['LOCKSTEP_SEED'] ?? 1);
/** Well before Kong closes an idle connection, which could cross a request. */
const IDLE_MS = 5000;
const certificate = await makeCertificate({ names: ['*.test'] });
const agents = {
  http: new plain.Agent({ keepAlive: true, timeout: IDLE_MS }),
  https: new secure.Agent({ keepAlive: true, timeout: IDLE_MS, rejectUnauthorized: false }),
};
afterAll(() => Object.values(agents).forEach((agent) => agent.destroy()));

async function send(rig: Rig, asked: AskedRequest, credentials: readonly string[]) {
  const { protocol, method, authority, sni, rawPath, rawQuery, headers } = parseRequest({
    ...asked,
    headers: [...(asked.headers ?? []), ...credentials],
  });
  const isPlain = protocol === 'http';
  const request = (isPlain ? plain : secure).request({
    host: '127.0.0.1',
    port: new URL(isPlain ? rig.gateway.proxyUrl : rig.gateway.proxyTlsUrl).port,
    path: rawPath + (rawQuery && `?${rawQuery}`),
    method,
    headers: { ...Object.fromEntries(headers), host: authority, 'kong-debug': '1' },
    servername: sni,
    agent: isPlain ? agents.http : agents.https,
  });
  const [response] = (await once(request.end(), 'response')) as [plain.IncomingMessage];
  const body = await text(response);
  return {
    status: response.statusCode,
    headers: response.headers,
    seen: response.headers['x-echo'] && JSON.parse(body),
  };
}

/** A guard is there if the request gets 401 with every credential but its own. */
async function observe(rig: Rig, asked: AskedRequest) {
  const types = Object.keys(CREDENTIALS) as (keyof typeof CREDENTIALS)[];
  const without = (type: string) =>
    send(
      rig,
      asked,
      types.flatMap((one) => (one === type ? [] : CREDENTIALS[one])),
    );
  const [{ status, headers, seen }, ...refusals] = await Promise.all([without(''), ...types.map(without)]);
  return {
    kongRoute: headers['kong-route-name'] as string | undefined,
    treatment: {
      status,
      location: headers.location,
      guards: types.filter((_, index) => refusals[index]?.status === 401),
      stamp: headers['x-stamp'],
      backend: seen?.backend,
      path: seen?.url,
      host: seen?.headers.host.startsWith('127.') ? undefined : seen?.headers.host,
      headers:
        seen &&
        ['x-env', 'x-set', 'x-user'].flatMap(
          (name) => seen.headers[name]?.split(', ').map((value: string) => `${name}: ${value}`) ?? [],
        ),
    },
  };
}

async function serve(rig: Rig, drawn: Drawn, flavor: Profile['flavor']) {
  const ports = new Map<string, number>();
  for (const backend of BACKENDS) ports.set(backend, (await rig.backend(backend)).port);
  const manifests = manifestsOf(drawn, certificate, (backend) => ports.get(backend) ?? 0);
  const { plan, vault, trace } = await served(manifests, flavor);
  const entities = entitiesOf(plan);
  await rig.post(JSON.parse(JSON.stringify(entities, (_, value) => (isSealed(value) ? vault.open(value) : value))));
  const ownerOf = (name?: string) =>
    entities.find(({ section, body }) => section === 'routes' && body['name'] === name)?.owner;
  return { manifests, trace, ownerOf };
}

describe.each(FLAVORS)('under %s', { timeout: 600_000 }, (flavor) => {
  const rig = new Rig(flavor);

  it('trace agrees with Kong on status, backend, path, headers and guards', async (context) => {
    needRealKong(context);
    const statuses: Record<string, number> = {};
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SETS; seed++) {
      const dice = new Dice(seed);
      const { trace, ownerOf } = await serve(rig, draw(dice, true), flavor);
      for (const asked of times(REQUESTS, () => requestOf(dice))) {
        const { kongRoute, treatment } = await observe(rig, asked);
        const { status, location, guards, backends, forwarded, rule, summary, tiedWith } = trace(asked);
        if (tiedWith) {
          expect([rule?.object, tiedWith], `seed ${seed}, ${asked.url}`).toContain(ownerOf(kongRoute));
          statuses['tied'] = (statuses['tied'] ?? 0) + 1;
          continue;
        }
        const about = `seed ${seed}, ${JSON.stringify(asked)}: ${summary}`;
        statuses[treatment.status ?? 0] = (statuses[treatment.status ?? 0] ?? 0) + 1;
        // A split gives each of its outcomes by chance.
        const reached = backends.flatMap(({ service, endpoints }) =>
          endpoints?.length ? `${parseKey(service).namespace}/${parseKey(service).name}` : [],
        );
        const failures = [...summary.matchAll(/(\d{3}) for [\d.]+%/g)].map(([, code]) => Number(code));
        expect([status ?? 200, ...failures], about).toContain(treatment.status);
        expect({ location, guards: guards.filter((one) => one in CREDENTIALS) }, about).toEqual({
          location: treatment.location,
          guards: treatment.guards,
        });
        if (rule && kongRoute) expect(rule.object, about).toBe(ownerOf(kongRoute));
        if (treatment.status !== 200) continue;
        expect(reached, about).toContain(treatment.backend);
        expect([forwarded?.path, forwarded?.host, forwarded?.headers.toSorted()], about).toEqual([
          treatment.path,
          treatment.host,
          treatment.headers.sort(),
        ]);
      }
    }
    console.log(`${flavor}: ${SETS * REQUESTS} requests agree, by status: ${JSON.stringify(statuses)}`);
    expect(Object.keys(statuses)).toEqual(expect.arrayContaining(['200', '301', '404', '418', '500', '503']));
  });

  it('diff has a line for every request that Kong treats differently, and each example is one', async (context) => {
    needRealKong(context);
    const tally = { lines: 0, differing: 0, tied: 0 };
    for (let seed = FIRST_SEED; seed < FIRST_SEED + PAIRS; seed++) {
      const dice = new Dice(seed);
      const drawn = draw(dice, false);
      const edited = edit(dice, drawn);
      const head = await serve(rig, edited, flavor);
      const base = await serve(rig, drawn, flavor);
      const { lines } = await diffed(base.manifests, head.manifests, flavor);
      const requests = [
        ...lines.map(({ example }) => example as AskedRequest),
        ...times(REQUESTS, () => requestOf(dice)),
      ];
      const observeAll = async () => {
        const all = [];
        for (const [index, asked] of requests.entries()) {
          const { kongRoute, treatment } = await observe(rig, asked);
          const shown =
            lines[index]?.requests.startsWith('https://') && (await visit(rig.gateway, asked.url)).certificate;
          all.push({ kongRoute, treatment: { ...treatment, shown } });
        }
        return all;
      };
      const before = await observeAll();
      await serve(rig, edited, flavor);
      const after = await observeAll();

      requests.forEach((asked, index) => {
        const isTied = Boolean(base.trace(asked).tiedWith ?? head.trace(asked).tiedWith);
        tally.tied += Number(isTied);
        if (isTied) return;
        const [was, is] = [before[index]!, after[index]!];
        const owners = [base.ownerOf(was.kongRoute), head.ownerOf(is.kongRoute)];
        const about = `seed ${seed}, ${JSON.stringify({ asked, was, is, owners, line: lines[index] })}`;
        const differs = !dequal(was.treatment, is.treatment);
        const [from, to] = owners.map((owner) => owner && parseKey(owner).namespace);
        if (index < lines.length) expect(differs || (!!from && !!to && from !== to), about).toBe(true);
        else if (differs)
          expect(
            lines.some((line) => covers(line, asked, owners)),
            about,
          ).toBe(true);
        tally.differing += Number(differs && index >= lines.length);
      });
      tally.lines += lines.length;
    }
    console.log(
      `${flavor}: ${PAIRS} pairs, ${tally.lines} lines, ${tally.differing} of ${PAIRS * REQUESTS} requests differ, ${tally.tied} tied`,
    );
    expect(tally.differing).toBeGreaterThan(PAIRS);
  });
});
