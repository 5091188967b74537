import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { z } from 'zod';
import { renderDocument } from '../../src/adapters/kong/render.ts';
import type { ObjectKey } from '../../src/model/keys.ts';
import type { Profile } from '../../src/model/plan.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { makeCertificate } from '../support/certificates.ts';
import type { KeyPair } from '../support/certificates.ts';
import { CompileBench, profileOf } from '../support/compile.ts';
import { startTestGateway } from '../support/gateway.ts';
import { needRealKong } from '../support/needs.ts';
import { expectFiledByKey, expectSound, Registry } from './scene.ts';
import { changesOf, summarise } from './summary.ts';
import type { Summary } from './summary.ts';

// A case is a list of steps, each followed by the manifests it applies. Its output is what each step changed, with
// Kong accepting every configuration. Run with UPDATE_GOLDEN=1 to write the outputs anew, and read the difference.

const FOLDER = join(import.meta.dirname, 'golden');

const Options = z.strictObject({
  /** Manifests that are there from the start, and whose own output is not shown. */
  given: z.array(z.string()).default([]),
  /** None when only statuses matter. */
  flavors: z.array(z.enum(['expressions', 'traditional', 'traditional_compatible'])).default(['expressions']),
  settings: z.record(z.string(), z.unknown()).default({}),
  kongListens: z
    .array(z.strictObject({ port: z.number(), ssl: z.boolean(), stream: z.enum(['tcp', 'udp']).optional() }))
    .default([]),
  hide: z.array(z.string()).default([]),
});

const Step = z.strictObject({
  step: z.string(),
  remove: z.array(z.string()).default([]),
  waitSeconds: z.number().default(0),
  /** Its configuration holds a mistake that only Kong can find. */
  refusedByKong: z.boolean().default(false),
  reject: z.strictObject({ key: z.string(), message: z.string(), parts: z.array(z.string()) }).optional(),
});

/** In place of a Secret's data. Equal names give the same pair, and `keyOf` takes the key from another. */
const Tls = z.strictObject({ pair: z.string(), keyOf: z.string().optional(), notAfter: z.string().optional() });

/** The same for a CA certificate, in a Secret or a ConfigMap. */
const Authority = z.strictObject({
  pair: z.string(),
  id: z.string(),
  key: z.string().default('cert'),
  isCa: z.boolean().default(true),
  notAfter: z.string().optional(),
});

const pairs = new Map<string, Promise<KeyPair>>();

function pairOf(name: string, notAfter = '2099-01-01', ca = false): Promise<KeyPair> {
  const pair = pairs.get(name) ?? makeCertificate({ names: [`${name}.test`], notAfter: new Date(notAfter), ca });
  pairs.set(name, pair);
  return pair;
}

async function withKeys({ tls, authority, ...manifest }: RawObject): Promise<RawObject> {
  if (authority) {
    const { pair, id, key, isCa, notAfter } = Authority.parse(authority);
    const data = { id, [key]: (await pairOf(pair, notAfter, isCa)).cert };
    return { ...manifest, [manifest.kind === 'Secret' ? 'stringData' : 'data']: data } as RawObject;
  }
  if (!tls) return manifest as RawObject;
  const { pair, keyOf = pair, notAfter } = Tls.parse(tls);
  const stringData = { 'tls.crt': (await pairOf(pair, notAfter)).cert, 'tls.key': (await pairOf(keyOf)).key };
  return { ...manifest, stringData } as RawObject;
}

function read(path: string): Record<string, unknown>[] {
  return parseAllDocuments(readFileSync(join(FOLDER, path), 'utf8')).flatMap((document) => {
    expect(document.errors).toEqual([]);
    return document.toJS();
  });
}

/** A node that is sent each step's configuration, in place of the case's own flavors. */
interface Listener {
  flavor: Profile['flavor'];
  take(step: string, document: string, refusedByKong: boolean): Promise<void>;
}

async function play(path: string, node?: Listener): Promise<string> {
  const documents = read(path);
  const options = Options.parse(documents[0]?.['options'] ? documents.shift()?.['options'] : {});
  const bench = new CompileBench({
    settings: options.settings,
    profiles: (node ? [node.flavor] : options.flavors).map((flavor) => profileOf(flavor)),
    listeners: options.kongListens.map((listener) => ({ ...listener, http2: true, proxyProtocol: false })),
  });
  const registry = new Registry();
  async function apply(manifests: unknown[], step = 'given', refusedByKong = false): Promise<Summary> {
    for (const manifest of manifests) bench.apply(registry.admit(await withKeys(manifest as RawObject)));
    const plans = bench.compile();
    Object.values(plans).forEach(expectSound);
    expectFiledByKey(bench);
    for (const plan of node ? Object.values(plans) : []) {
      const document = renderDocument(plan, (sealed) => bench.vault.open(sealed), 'golden');
      // No Kong has the plugin that stands for one of the user's own.
      const plugins = (document['plugins'] as { name: string }[] | undefined)?.filter(({ name }) => name !== 'custom');
      await node?.take(step, JSON.stringify({ ...document, plugins }), refusedByKong);
    }
    if (!refusedByKong) bench.accept();
    return summarise(bench, plans);
  }

  let before = await apply(options.given.flatMap((name) => read(`${name}.yaml`)));
  const output: Record<string, unknown> = {};
  while (documents.length > 0) {
    const { step, remove, waitSeconds, reject, refusedByKong } = Step.parse(documents.shift());
    const next = documents.findIndex((document) => 'step' in document);
    bench.remove(...(remove as ObjectKey[])).wait(waitSeconds * 1000);
    if (reject) bench.reject(reject.key as ObjectKey, reject.message, reject.parts);
    const after = await apply(documents.splice(0, next < 0 ? documents.length : next), step, refusedByKong);
    const shown = Object.entries(changesOf(before, after)).filter(([section]) => !options.hide.includes(section));
    output[step] = shown.length > 0 ? Object.fromEntries(shown) : 'nothing changes';
    before = after;
  }
  return stringify(output, { lineWidth: 0, singleQuote: true, flowCollectionPadding: false });
}

const cases = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.in.yaml'));

test.each(cases.sort())('%s', async (path) => {
  const output = await play(path);
  const golden = join(FOLDER, path.replace('.in.yaml', '.out.yaml'));
  if (process.env['UPDATE_GOLDEN']) writeFileSync(golden, output);
  expect(output).toBe(readFileSync(golden, 'utf8'));
});

describe.each(['expressions', 'traditional', 'traditional_compatible'] as const)('under %s', (flavor) => {
  test('real Kong accepts the output of every step', { timeout: 600_000 }, async (context) => {
    needRealKong(context);
    const kong = await startTestGateway({ flavor });
    onTestFinished(() => kong.stop());
    const sent = new Set<string>();
    const surprises: string[] = [];
    for (const path of cases) {
      async function take(step: string, body: string, refusedByKong: boolean): Promise<void> {
        if (sent.has(body)) return;
        sent.add(body);
        const headers = { 'content-type': 'text/yaml' };
        const response = await fetch(`${kong.adminUrl}/config`, { method: 'POST', headers, body });
        const { message = '' } = (await response.json()) as { message?: string };
        if (response.status !== (refusedByKong ? 400 : 201))
          surprises.push(`${path}, ${step}: ${response.status} ${message}`);
      }
      await play(path, { flavor, take });
    }
    await context.annotate(`${sent.size} distinct configurations from ${cases.length} cases`);
    expect(surprises).toEqual([]);
  });
});
