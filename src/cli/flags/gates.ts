import type { Remark } from './flag.ts';
import { boolean, listOf, type ValueType } from './values.ts';

interface Gate {
  readonly default: boolean;
  /** What to tell whoever sets it so. Without one, that setting does what it does in KIC. */
  readonly on?: Remark;
  readonly off?: Remark;
}

const accepted = (why: string): Remark => ({ treatment: 'accepted', why });
const either = (why: string) => ({ on: accepted(why), off: accepted(why) });

const GATES = {
  GatewayAlpha: { default: false, ...either('Its kinds are standard now, and are watched by default.') },
  RewriteURIs: { default: false },
  FallbackConfiguration: { default: false, ...either('Fallback is always on; --fallback chooses its kind.') },
  FillIDs: { default: true, ...either('Every entity always gets a stable id.') },
  KongCustomEntity: { default: true, ...either('KongCustomEntity is never served; each one gets a Warning Event.') },
  KongServiceFacade: {
    default: false,
    on: { treatment: 'refused', why: 'KongServiceFacade is not supported: name the Services themselves.' },
  },
  SanitizeKonnectConfigDumps: { default: true, ...either('Nothing is sent to Konnect.') },
} satisfies Record<string, Gate>;

export type GateName = keyof typeof GATES;

/** Those that the user set. */
export type GivenGates = { readonly [Name in GateName]?: boolean };

export const FEATURE_GATES: Readonly<Record<GateName, Gate>> = GATES;

export function isOn(given: GivenGates, name: GateName): boolean {
  return given[name] ?? GATES[name].default;
}

const pairs = listOf<readonly [string, boolean]>({
  placeholder: 'Name=true|false',
  parse([text = '']) {
    const [name = '', ...setting] = text.split('=').map((part) => part.trim());
    if (!Object.hasOwn(GATES, name)) throw new Error(`expected names from ${Object.keys(GATES).join(', ')}`);
    return [name, boolean.parse([setting.join('=')])];
  },
});

export const featureGates: ValueType<GivenGates> = {
  ...pairs,
  parse: (texts) => Object.fromEntries(pairs.parse(texts)),
};
