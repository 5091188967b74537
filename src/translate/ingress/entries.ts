import type { Ingress, IngressBackend } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import { hostnameProblem } from '../hostnames.ts';
import { isChallenge } from '../kong/index.ts';
import { faultOf } from '../origin.ts';
import { InvalidRule } from '../routes/invalid.ts';
import type { IngressEntry } from '../routing-model.ts';
import { portText } from './backends.ts';
import { looksLikePattern, readPath } from './paths.ts';
import type { Path, PathSyntax } from './paths.ts';

/** The paths that share a host and a backend, and so a Kong route. */
export interface PathGroup {
  readonly entry: IngressEntry;
  readonly backend: IngressBackend;
  readonly backendField: string;
  readonly paths: { readonly path: Path; readonly field: string }[];
}

const NOT_A_PATTERN =
  'is matched as it is written: a pattern needs the pathType ImplementationSpecific, and "/~" first';

function nameOf({ namespace, name }: Ingress, host: string, { service }: IngressBackend): string {
  const backend = service ? [service.name, host.replace('*', '_'), portText(service.port)] : [host.replace('*', '_')];
  return [namespace, name, ...backend].join('.').replaceAll(/[^\w.-]/g, '_');
}

/** A path or host that is invalid is left out, and closes nothing else. */
export function groupPaths(
  ingress: Ingress,
  syntax: PathSyntax,
): { groups: PathGroup[]; faults: Fault[]; warnings: Fault[] } {
  const groups = new Map<string, PathGroup>();
  const faults: Fault[] = [];
  const warnings: Fault[] = [];
  const drop = (field: string, why: string): void =>
    void faults.push({ ...faultOf(ingress, 'invalid', field, why), rules: [] });

  for (const [ruleIndex, { host, paths }] of ingress.rules.entries()) {
    const problem = host && hostnameProblem(host);
    if (problem) drop(`spec.rules[${ruleIndex}].host`, problem);
    for (const [index, written] of problem ? [] : paths.entries()) {
      const field = `spec.rules[${ruleIndex}].http.paths[${index}]`;
      try {
        const read = readPath(written, syntax);
        const role = isChallenge(read) ? 'challenge' : 'rule';
        const path: Path = role === 'challenge' && read.partial ? { type: 'exact', value: read.value } : read;
        if (looksLikePattern(path)) warnings.push(faultOf(ingress, 'invalid', `${field}.path`, NOT_A_PATTERN));

        const { backend } = written;
        const entry = { name: nameOf(ingress, host, backend), host, role } as const;
        const id = JSON.stringify([entry, backend]);
        const group = groups.get(id) ?? { entry, backend, backendField: `${field}.backend`, paths: [] };
        group.paths.push({ path, field });
        groups.set(id, group);
      } catch (error) {
        if (!(error instanceof InvalidRule)) throw error;
        drop(`${field}.${error.field}`, error.message);
      }
    }
  }

  const { namespace, name, defaultBackend: backend } = ingress;
  const field = 'spec.defaultBackend';
  const entry = { name: `${namespace}.${name}`, host: '', role: 'default' } as const;
  const paths = [{ path: { type: 'prefix', value: '/' } as const, field }];
  const last = backend ? [{ entry, backend, backendField: field, paths }] : [];
  return { groups: [...groups.values(), ...last], faults, warnings };
}
