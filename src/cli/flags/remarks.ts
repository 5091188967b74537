import type { Remark } from './flag.ts';
import { FEATURE_GATES, type GateName } from './gates.ts';
import type { Environment, Flags } from './index.ts';
import { FLAGS, variableOf } from './table.ts';

/** What Kubernetes sets for a Service whose name starts with `controller`. */
const SERVICE_LINK = /_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT(_\d+_\w+)?)$/;

/** Flags that have no effect beside another. */
const OVERRIDDEN = [
  ['kong-admin-url', 'kong-admin-svc'],
  ['kong-admin-tls-server-name', 'kong-admin-svc'],
  ['use-last-valid-config-for-fallback', 'fallback'],
  ['diagnostic-server-port', 'inspector-bind-address'],
  ['admission-webhook-listen', 'shadow'],
] as const;

/** One line for each flag, gate and variable that is set to no effect. Throws one line for those that are refused. */
export function remarksOn(flags: Flags, env: Environment): string[] {
  const remarks: (readonly [subject: string, remark: Remark | undefined])[] = [
    ...FLAGS.filter(({ name }) => flags.given.has(name)).map(
      (flag) => [`--${flag.name}`, flag.remark?.(flags[flag.name])] as const,
    ),
    ...Object.entries(flags['feature-gates']).map(
      ([name, on]) => [`Feature gate ${name}=${on}`, FEATURE_GATES[name as GateName][on ? 'on' : 'off']] as const,
    ),
  ];
  const told = (treatment: Remark['treatment'], verdict: string): string[] =>
    remarks.flatMap(([subject, remark]) =>
      remark?.treatment === treatment ? [`${subject} ${verdict}. ${remark.why}`] : [],
    );
  const refusals = told('refused', 'is refused');
  if (refusals.length > 0) throw new Error(refusals.join(' '));

  const known = new Set(FLAGS.map(({ name }) => variableOf(name)));
  return [
    ...told('accepted', 'has no effect'),
    ...OVERRIDDEN.filter(([name, by]) => flags.given.has(name) && flags.given.has(by) && flags[by]).map(
      ([name, by]) => `--${name} has no effect beside --${by}.`,
    ),
    ...Object.keys(env)
      .filter((name) => name.startsWith('CONTROLLER_') && !known.has(name) && !SERVICE_LINK.test(name))
      .map((name) => `${name} has no effect. There is no such flag.`),
  ];
}
