import { Document } from 'yaml';
import { parseKey } from '../../src/model/keys.ts';
import type { Fault } from '../../src/model/overlay.ts';
import type { Entity, Plan } from '../../src/model/plan.ts';
import { isSealed } from '../../src/model/sealed.ts';
import type { Condition, StatusVerdict } from '../../src/model/verdict.ts';
import { entitiesOf } from '../support/compile.ts';
import type { CompileBench } from '../support/compile.ts';

/** Sections of named entries, each short enough to read. */
export type Summary = Record<string, Record<string, unknown>>;

function conditionsOf(conditions: readonly Condition[], ...facts: string[]): string | string[] {
  const isPlain = ({ type, status, reason, observedGeneration }: Condition) =>
    status === 'True' && reason === type && observedGeneration === undefined;
  const plain = [...conditions.filter(isPlain).map(({ type }) => type), ...facts].join(', ');
  const rest = conditions
    .filter((condition) => !isPlain(condition))
    .map(({ type, status, reason, message, observedGeneration }) => {
      const generation = observedGeneration === undefined ? '' : ` at generation ${observedGeneration}`;
      return `${type}=${status} ${reason}${generation}${message && ` | ${message.replaceAll(': ', ' - ')}`}`;
    });
  return rest.length === 0 ? plain || 'no objection' : [...(plain ? [plain] : []), ...rest];
}

function statusEntries(key: string, status: StatusVerdict | undefined): [string, unknown][] {
  switch (status?.shape) {
    case 'class':
      return [[key, conditionsOf(status.conditions, `features ${status.supportedFeatures.join(' ')}`)]];
    case 'gateway':
      return [
        [
          key,
          conditionsOf(
            status.conditions,
            ...(status.addresses ?? []).map(({ type, value }) => `${type} ${value}`),
            ...(status.attachedListenerSets === undefined ? [] : [`${status.attachedListenerSets} sets`]),
          ),
        ],
        ...status.listeners.map(({ name, conditions, supportedKinds, attachedRoutes }): [string, unknown] => {
          const kinds = supportedKinds.map(({ kind }) => kind).join('+') || 'no kinds';
          return [`${key} listener ${name}`, conditionsOf(conditions, kinds, `${attachedRoutes} attached`)];
        }),
      ];
    case 'route':
      return status.parents.map(({ parentRef: { name, sectionName, port }, conditions }) => [
        `${key} on ${[name, sectionName, port].filter(Boolean).join('.')}`,
        conditionsOf(conditions),
      ]);
    case 'policy':
      return status.ancestors.map(({ parentRef, conditions }) => [
        `${key} on ${parentRef.name}`,
        conditionsOf(conditions),
      ]);
    case 'ingress':
      return [[key, conditionsOf(status.conditions, ...status.addresses)]];
    case undefined:
      return [];
    default:
      return [[key, conditionsOf(status.conditions)]];
  }
}

function faultLine({ culprit, kind, field, message, rules }: Fault, withMessage: boolean): string {
  const line = [kind, culprit, field, rules?.length && `(rule ${rules.join(', ')})`].filter(Boolean).join(' ');
  return withMessage ? `${line} | ${message.replaceAll(': ', ' - ')}` : line;
}

/** Names stand in for ids. Secrets are filled in, apart from keys and certificates, and generated Lua is left out. */
function configOf(bench: CompileBench, plan: Plan): Record<string, unknown> {
  const entities = entitiesOf(plan);
  const byId = new Map(entities.map((entity) => [entity.body.id, entity]));
  const nameOf = ({ section, body, owner }: Entity): string => {
    const name = section === 'consumers' ? (body['username'] ?? body['custom_id']) : (body['name'] ?? body['target']);
    return typeof name === 'string' ? name : parseKey(owner).name;
  };
  const fill = (value: unknown): unknown => {
    if (isSealed(value)) return fill(bench.vault.open(value));
    if (typeof value === 'string' && value.startsWith('-----BEGIN')) return '(pem)';
    // Such an id is made from the certificate, which is new in each run.
    if (byId.get(value as string)?.owner.startsWith('BackendTLSPolicy/')) return '(ca)';
    if (typeof value === 'string' && /\b(kong|ngx)\.\w+\.\w+/.test(value)) return '(lua)';
    if (Array.isArray(value)) return value.map(fill);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, fill(child)]));
  };
  const named = (id: unknown): string[] => {
    const entity = byId.get(id as string);
    return entity ? [nameOf(entity)] : [];
  };

  const lines = entities.map((entity) => {
    const { id: _id, name, tags: _tags, target: _target, route, service, upstream, consumer, ...rest } = entity.body;
    const { strip_path: strips, preserve_host: preserves, certificate, client_certificate: client, ...others } = rest;
    const forwards = entity.section === 'routes' && service !== undefined;
    const { protocols, ...unusual } = others;
    const fields = {
      ...(entity.section === 'routes' && JSON.stringify(protocols) === '["http","https"]' ? unusual : others),
      ...(forwards &&
        strips === undefined &&
        !JSON.stringify(others['protocols'] ?? []).includes('grpc') && { strip_path: true }),
      ...(forwards && !preserves && { preserve_host: false }),
      ...(client && { client_certificate: named(client).join() }),
    };
    const scope = [route, entity.section === 'routes' ? undefined : service, upstream, consumer, certificate].flatMap(
      named,
    );
    const target = entity.section === 'routes' ? named(service).map((other) => `to ${other}`) : [];
    const title = [entity.section, nameOf(entity), ...scope.map((other) => `on ${other}`), ...target].join(' ');
    return [title, new Document().createNode(fill(isSealed(name) ? { name, ...fields } : fields), { flow: true })];
  });
  return Object.fromEntries(lines);
}

export function summarise(bench: CompileBench, plans: Readonly<Record<string, Plan>>): Summary {
  const verdicts = [...bench.verdicts].sort(([a], [b]) => (a < b ? -1 : 1));
  const holds = [...bench.holds].sort(([a], [b]) => (a < b ? -1 : 1));
  const globals = [...bench.compiler.translation.globals.entries()].filter(([, { broken }]) => broken);
  return {
    status: Object.fromEntries(verdicts.flatMap(([key, { status }]) => statusEntries(key, status))),
    warnings: Object.fromEntries(
      verdicts.flatMap(([key, { warnings }]) =>
        warnings.length > 0 ? [[key, warnings.map((fault) => faultLine(fault, true))]] : [],
      ),
    ),
    holds: Object.fromEntries(
      holds.map(([key, { state, faults }]) => [
        key,
        `${state} for ${faults.map((fault) => faultLine(fault, false)).join('; ')}`,
      ]),
    ),
    'broken globals': Object.fromEntries(globals.map(([key, { guard }]) => [key, guard ? 'a guard' : 'not a guard'])),
    ...Object.fromEntries(Object.entries(plans).map(([id, plan]) => [`kong ${id}`, configOf(bench, plan)])),
  };
}

/** The entries that are new or changed, and those that are `gone`. */
export function changesOf(before: Summary, after: Summary): Summary {
  const sections = Object.entries(after).map(([section, entries]) => {
    const earlier = before[section] ?? {};
    const changed = Object.entries(entries).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(earlier[name]),
    );
    const gone = Object.keys(earlier).filter((name) => !(name in entries));
    return [section, [...changed, ...gone.map((name) => [name, 'gone'])]] as const;
  });
  return Object.fromEntries(
    sections
      .filter(([, entries]) => entries.length > 0)
      .map(([section, entries]) => [section, Object.fromEntries(entries)]),
  );
}
