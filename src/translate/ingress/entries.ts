import type { Ingress, IngressBackend } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import { invalidField } from '../faults.ts';
import { hostnameProblem } from '../hostnames.ts';
import { isChallenge } from '../kong/index.ts';
import { unlessInvalid } from '../routes/invalid.ts';
import type { IngressEntry } from '../../model/routing-model.ts';
import { portText } from './backends.ts';
import { checkPath, looksLikePattern, readPath } from './paths.ts';
import type { Path, PathSyntax } from './paths.ts';

/** The paths that share a host and a backend, and so a Kong route. */
export interface PathGroup {
  readonly entry: IngressEntry;
  readonly backend: IngressBackend;
  readonly backendField: string;
  readonly paths: { readonly path: Path; readonly field: string }[];
  /** Why its one path is invalid. */
  readonly fault?: Fault;
}

const NOT_A_PATTERN =
  'is matched as it is written: a pattern needs the pathType ImplementationSpecific, and "/~" first';

function nameOf({ namespace, name }: Ingress, host: string, { service }: IngressBackend): string {
  const backend = service ? [service.name, host.replace('*', '_'), portText(service.port)] : [host.replace('*', '_')];
  return [namespace, name, ...backend].join('.').replaceAll(/[^\w.-]/g, '_');
}

/** A host that is invalid is left out, as no request has it. An invalid path is a group of its own, after the others. */
export function groupPaths(
  ingress: Ingress,
  syntax: PathSyntax,
): { groups: PathGroup[]; faults: Fault[]; warnings: Fault[] } {
  const groups = new Map<string, PathGroup>();
  const faults: Fault[] = [];
  const warnings: Fault[] = [];
  const invalid: PathGroup[] = [];

  for (const [ruleIndex, { host, paths }] of ingress.rules.entries()) {
    const problem = host && hostnameProblem(host);
    if (problem) faults.push({ ...invalidField(ingress, `spec.rules[${ruleIndex}].host`, problem), rules: [] });
    for (const [index, written] of problem ? [] : paths.entries()) {
      const field = `spec.rules[${ruleIndex}].http.paths[${index}]`;
      const read = readPath(written, syntax);
      const role = isChallenge(read) ? 'challenge' : 'rule';
      const path: Path = role === 'challenge' && read.partial ? { type: 'exact', value: read.value } : read;
      const { backend } = written;
      const entry = { name: nameOf(ingress, host, backend), host, role } as const;
      const alone = { entry, backend, backendField: `${field}.backend`, paths: [{ path, field }] };
      let fault: Fault | undefined;
      unlessInvalid(
        () => checkPath(written, read, syntax),
        (error) => (fault = invalidField(ingress, `${field}.${error.field}`, error.message)),
      );
      if (fault) {
        invalid.push({ ...alone, fault });
        continue;
      }
      if (looksLikePattern(path)) warnings.push(invalidField(ingress, `${field}.path`, NOT_A_PATTERN));
      const id = JSON.stringify([entry, backend]);
      if (groups.has(id)) groups.get(id)?.paths.push(...alone.paths);
      else groups.set(id, alone);
    }
  }

  const { namespace, name, defaultBackend: backend } = ingress;
  const field = 'spec.defaultBackend';
  const entry = { name: `${namespace}.${name}`, host: '', role: 'default' } as const;
  const paths = [{ path: { type: 'prefix', value: '/' } as const, field }];
  const last = backend ? [{ entry, backend, backendField: field, paths }] : [];
  return { groups: [...groups.values(), ...last, ...invalid], faults, warnings };
}
