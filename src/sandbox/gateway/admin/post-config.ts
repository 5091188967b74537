import { createHash } from 'node:crypto';
import type { Attributes } from '../config/entity.ts';
import { isRecord } from '../config/fields.ts';
import { loadConfig, type Verdict } from '../config/load.ts';
import { TABLES, type Config } from '../config/schemas.ts';
import { json, reply, UNEXPECTED, type Reply } from '../http.ts';
import { duration, EMPTY_HASH, type GatewayNode } from '../node.ts';
import { configRejection } from './rejections.ts';

/** The share of the load time after which the new hash shows, ahead of the answer. */
const STORED_AT = 0.8;

export function parseObject(body: Buffer): Attributes | undefined {
  try {
    const value: unknown = JSON.parse(body.toString());
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function validateConfig(node: GatewayNode, document: Attributes): Verdict {
  const verdict = loadConfig(document, node.settings);
  if (verdict.kind !== 'valid' || !node.failure?.when(verdict.config)) return verdict;
  return node.failure.status === 500 ? { kind: 'crash' } : { kind: 'invalid', faults: [] };
}

function echo(config: Config): Attributes {
  const filled = TABLES.filter((table) => config[table].length > 0);
  return Object.fromEntries(
    filled.map((table) => [table, Object.fromEntries(config[table].map((entity) => [entity.id, entity]))]),
  );
}

/** As in Kong, posts are not ordered: the last to finish wins, even if its client has gone. */
export async function postConfig(node: GatewayNode, body: Buffer, query: URLSearchParams): Promise<Reply> {
  const hash = createHash('md5').update(body).digest('hex');
  const logged = (answer: Reply) => {
    node.logPost(answer.status, hash, body.length);
    return answer;
  };

  if (body.length === 0) return logged(json(400, { message: 'expected a declarative configuration' }));
  if (query.get('check_hash') === '1' && hash === node.hash) return logged(reply(304));
  const document = parseObject(body);
  if (!document) {
    const error = 'failed parsing declarative configuration: the fake Kong reads only a JSON object';
    return logged(configRejection([], { error }, false));
  }

  const size = TABLES.map((table) => document[table]).reduce<number>(
    (sum, entities) => sum + (Array.isArray(entities) ? entities.length : 0),
    0,
  );
  const loadMs = duration(node.settings.timing.load, size);
  await node.pause(loadMs * STORED_AT);

  const verdict = validateConfig(node, document);
  if (verdict.kind === 'crash') return logged(json(500, UNEXPECTED));
  if (verdict.kind === 'invalid') {
    const flatten = ['1', 'true'].includes(query.get('flatten_errors') ?? '');
    return logged(configRejection(verdict.faults, verdict.topLevel ?? {}, flatten));
  }

  node.store(verdict.config, size === 0 ? EMPTY_HASH : hash);
  const answer = logged(json(201, echo(verdict.config)));
  await node.pause(loadMs * (1 - STORED_AT));
  node.rebuild(duration(node.settings.timing.rebuild, size));
  return answer;
}
