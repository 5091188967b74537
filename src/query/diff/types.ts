import type { Routing } from '../../fallback/routing.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { AskedRequest, TracedRule } from '../../model/trace.ts';
import type { Configuration } from '../trace/configuration.ts';
import type { Served } from '../trace/index.ts';

export type Risk = 'loses a guard' | 'other namespace';

export interface Change {
  /** To follow the requests that it is about: `no longer needs key-auth`. */
  readonly text: string;
  /** As it is for the example. */
  readonly detail?: string;
  readonly risk?: Risk;
}

/** Some requests, and all that changes for them. Plain JSON. */
export interface Line {
  /** Such as `pay.test/charges`. Those that a more specific rule takes are not among them. */
  readonly requests: string;
  readonly changes: readonly Change[];
  readonly fleet: string;
  /** The rules that take them, before and after. */
  readonly before?: TracedRule;
  readonly after?: TracedRule;
  /** Absent for a change that is not to a route, such as a consumer's. */
  readonly example?: AskedRequest;
}

export interface RequestDiff {
  /** Those with a risk come first. */
  readonly lines: readonly Line[];
  /** Why the lines may not be all. */
  readonly unjudged: readonly string[];
}

/** One fleet, before or after. */
export interface Side {
  readonly served: Served;
  readonly configuration: Configuration;
  readonly routing: Routing;
  /** By route, the namespaces whose consumers do not count there. */
  readonly keptOut: ReadonlyMap<ObjectKey, readonly string[]>;
  /** The namespaces that have credentials. */
  readonly tenants: ReadonlySet<string>;
}
