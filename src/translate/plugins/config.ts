import type { KongClusterPlugin, KongPlugin, SecretKeyReference, SecretValue } from '../../model/objects/index.ts';
import type { Fault, SecretReader } from '../../model/overlay.ts';
import type { SealedJson } from '../../model/sealed.ts';
import { faultOf, invalidField } from '../faults.ts';
import { isRecord } from '../values.ts';

export type Plugin = KongPlugin | KongClusterPlugin;

/** JSON Patch's `add`, with missing parents created. Undefined when the path leads through something else. */
function add(target: SealedJson, [step, ...rest]: readonly string[], value: SealedJson): SealedJson | undefined {
  if (step === undefined) return value;
  if (isRecord(target)) {
    const child = add((Object.hasOwn(target, step) ? target[step] : undefined) ?? emptyParent(rest), rest, value);
    return child === undefined ? undefined : { ...target, [step]: child };
  }
  if (!Array.isArray(target)) return undefined;
  const items: readonly SealedJson[] = target;
  const index = step === '-' ? items.length : /^\d+$/.test(step) ? Number(step) : Infinity;
  if (index > items.length) return undefined;
  const child = add(items[index] ?? emptyParent(rest), rest, value);
  return child === undefined ? undefined : items.toSpliced(index, rest.length > 0 ? 1 : 0, child);
}

function emptyParent([next = '']: readonly string[]): SealedJson {
  return /^(-|\d+)$/.test(next) ? [] : {};
}

function stepsOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function readValue(plugin: Plugin, from: SecretKeyReference, field: string, read: SecretReader): SecretValue | Fault {
  const namespace = plugin.kind === 'KongPlugin' ? plugin.namespace : from.namespace;
  if (!namespace) return invalidField(plugin, field, 'the namespace of the Secret is required');
  const secret = read(namespace, from.name);
  if (secret === 'missing') return faultOf(plugin, 'missing', field, `Secret "${from.name}" does not exist`);
  if (secret === 'unread') return faultOf(plugin, 'unread', field, `Secret "${from.name}" is being read`);

  const { values } = secret.content;
  const value = Object.hasOwn(values, from.key) ? values[from.key] : undefined;
  if (!value) return invalidField(plugin, field, `Secret "${from.name}" has no key "${from.key}"`);
  return value.shape === 'empty' || value.shape === 'unparsable'
    ? invalidField(
        plugin,
        field,
        `key "${from.key}" of Secret "${from.name}" is empty, or neither JSON nor YAML of up to 64 KiB`,
      )
    : value;
}

/** A plugin's configuration from its three sources. With any fault, it must not be used. */
export function assembleConfig(plugin: Plugin, read: SecretReader): { config: SealedJson; faults: Fault[] } {
  let config: SealedJson = plugin.config ?? {};
  const refuse = (field: string, message: string) => ({ config, faults: [invalidField(plugin, field, message)] });
  if (!isRecord(config)) return refuse('config', 'must be an object');

  if (plugin.configFrom) {
    if (Object.keys(config).length > 0 || plugin.configPatches.length > 0) {
      return refuse('configFrom', 'cannot be used together with config or configPatches');
    }
    const value = readValue(plugin, plugin.configFrom, 'configFrom', read);
    if ('culprit' in value) return { config, faults: [value] };
    if (value.shape !== 'object') return refuse('configFrom', 'the Secret must hold a JSON or YAML object');
    return { config: { ...value.sealed, as: 'parsed' }, faults: [] };
  }

  const faults: Fault[] = [];
  for (const [index, { path, valueFrom }] of plugin.configPatches.entries()) {
    const field = `configPatches[${index}]`;
    const value = readValue(plugin, valueFrom, field, read);
    if ('culprit' in value) {
      faults.push(value);
      continue;
    }
    const patched: SealedJson | undefined = path.startsWith('/')
      ? add(config, stepsOf(path), { ...value.sealed, as: 'parsed' })
      : undefined;
    if (patched === undefined) faults.push(invalidField(plugin, field, `nothing can be added at "${path}"`));
    else config = patched;
  }
  return { config, faults };
}
