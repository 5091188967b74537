import type { Collection } from '../../model/derive/index.ts';
import { describeKey, keyOf, objectKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { KongConsumer } from '../../model/objects/index.ts';
import type { Draft, Fault } from '../../model/overlay.ts';
import { sizeOf } from '../../model/sealed.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { ignoredAnnotations } from '../annotations/known.ts';
import { heldBack } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { faultOf, invalidField, reportable } from '../faults.ts';
import { hasOurClass } from '../ingress-class.ts';
import { entityId } from '../kong/index.ts';
import { ageOf, oldestWins } from '../oldest.ts';
import { originOf, tagFaults } from '../origin.ts';
import type { Attached, PluginAttacher } from '../plugins/attach.ts';
import { PLUGINS_FIELD } from '../plugins/catalog.ts';
import type { PluginCatalog } from '../plugins/catalog.ts';
import { fitsConsumer } from '../plugins/classes.ts';
import { chooseForConsumer } from '../plugins/same-type.ts';
import type { Origin, PluginModel } from '../../model/routing-model.ts';
import { limitFaults } from '../tenants/limits.ts';
import { tenantOf } from '../tenants/trust.ts';
import { decideCredentials } from './credentials.ts';
import type { Credential } from './credentials.ts';
import type { ConsumerPluginScope } from './plugin-scope.ts';
import type { ConsumerScope } from './scope.ts';

type Names = Pick<KongConsumer, 'username' | 'customId'>;

interface ConsumerDraft extends Draft, Names {
  readonly origin: Origin;
  readonly secrets: readonly string[];
  readonly attached: Attached;
}

export interface ServedConsumer extends Names {
  readonly origin: Origin;
  readonly handle: NonNullable<PluginModel['consumers']>[number];
  readonly tenant: string;
  readonly plugins: readonly PluginModel[];
  /** The plugins that apply to it on every route that admits it. */
  readonly unscopedPlugins: readonly PluginModel[];
  /** Before conflicts with other consumers are resolved. */
  readonly credentials: readonly Credential[];
}

/** A KongConsumer of our class, as fallback has decided it. */
export interface ConsumerState {
  readonly generation: number;
  readonly served?: ServedConsumer;
  readonly problem?: Problem;
  /** The plugins it names, usable or not. */
  readonly named: readonly ObjectKey[];
  readonly credentialFaults: readonly Fault[];
  readonly warnings: readonly Fault[];
}

/** The consumer's fields that Kong requires to be unique, each with the key on which two consumers conflict. */
function uniqueNamesOf({ username, customId }: Names): (readonly [field: string, unique: string])[] {
  const names = Object.entries({ username, custom_id: customId });
  return names.flatMap(([field, value]) => (value ? [[field, `${field} ${value}`] as const] : []));
}

function handleOf({ origin, username, customId = '' }: ConsumerDraft): ServedConsumer['handle'] {
  const id = username ? entityId('consumers', username) : entityId('consumers-by-custom-id', customId);
  return { key: keyOf(origin), id, name: username || id };
}

export function decideConsumers(
  inputs: TranslationInputs,
  catalog: PluginCatalog,
  attach: PluginAttacher,
  inScope: ConsumerScope,
  pluginScope: ConsumerPluginScope,
): Collection<ConsumerState> {
  const { graph, store, overlay, settings } = inputs;
  const ours = graph.each('consumer.ours', store.all('KongConsumer'), (consumer) =>
    hasOurClass(inputs, consumer) && !consumer.controlPlane && inScope(consumer.namespace) ? consumer : undefined,
  );
  // Only current versions are indexed, so a retained version keeps a name only if no other consumer wants it now.
  const names = oldestWins(graph, 'consumer.names', ours, (consumer) =>
    uniqueNamesOf(consumer).map(([, unique]) => [unique, ageOf(consumer)]),
  );
  const credentials = decideCredentials(inputs);

  function unfitPlugins(consumer: KongConsumer, { named }: Attached): Fault[] {
    return named.flatMap((key) => {
      const { served, wanted } = catalog.decisions.get(key);
      const type = (served ?? wanted)?.model.type;
      if (type === undefined || fitsConsumer(type)) return [];
      const message = `${describeKey(key)} is ${type}, which Kong cannot apply to a consumer: name it on a route or Service`;
      return [invalidField(consumer, PLUGINS_FIELD, message)];
    });
  }

  const decisions = overlay.onDemand('consumer', { kinds: ['KongConsumer'], retention: 'allowed' }, (consumer) => {
    const { username, customId } = consumer;
    const attached = attach.byAnnotation(
      consumer,
      chooseForConsumer((a, b) => pluginScope.shareScope(a, b, consumer.namespace)),
    );
    const wantedNames = uniqueNamesOf(consumer);
    const faults = [
      ...(wantedNames.length > 0 ? [] : [invalidField(consumer, 'username', 'a username or custom_id is required')]),
      ...wantedNames
        .filter(([, unique]) => names.isTaken(unique, consumer))
        .map(([field]) => faultOf(consumer, 'conflict', field, 'another KongConsumer has the same one')),
      ...limitFaults(settings, consumer, 'credentials', 'credentials', consumer.credentials.length),
      ...limitFaults(settings, consumer, 'username', 'credentialBytes', sizeOf([username ?? '', customId ?? ''])),
      ...tagFaults(consumer),
      ...attached.faults,
      ...unfitPlugins(consumer, attached),
    ];
    const draft: ConsumerDraft = {
      faults,
      guards: { '*': attached.guards },
      origin: originOf(consumer),
      ...(username && { username }),
      ...(customId && { customId }),
      secrets: [...new Set(consumer.credentials)],
      attached,
    };
    return draft;
  });

  // Two retained versions can have the same name, if it moved from one consumer to the other.
  const retained = graph.each('consumer.retained', ours, (_, key) => {
    const { mode, served } = decisions.get(key);
    return mode === 'substitute' ? served : undefined;
  });
  const retainedNames = oldestWins(graph, 'consumer.retained-names', retained, (draft) =>
    uniqueNamesOf(draft).map(([, unique]) => [unique, draft.origin]),
  );
  const losesName = (draft: ConsumerDraft): boolean =>
    uniqueNamesOf(draft).some(([, unique]) => retainedNames.isTaken(unique, draft.origin));

  return graph.each('consumer.state', ours, (consumer): ConsumerState => {
    const key = keyOf(consumer);
    const decision = decisions.get(key);
    const lost = decision.mode === 'substitute' && losesName(decision.served);
    const draft = lost ? undefined : decision.served;
    const outcome = lost ? ({ ...decision, mode: 'close', served: undefined } as const) : decision;
    const problem = heldBack(key, outcome, 'It is left out, with its credentials');

    const listed = new Set(consumer.credentials);
    const found: Credential[] = [];
    const credentialFaults: Fault[] = [];
    for (const name of draft?.secrets.filter((secret) => listed.has(secret)) ?? []) {
      const { served, faults } = credentials.get(objectKey('Secret', consumer.namespace, name));
      if (served?.credential) found.push(served.credential);
      else if (faults.length > 0) credentialFaults.push(...reportable(faults));
      else credentialFaults.push(invalidField(consumer, 'credentials', `Secret "${name}" does not exist`));
    }

    const groups = invalidField(consumer, 'consumerGroups', 'consumer groups are not supported, and have no effect');
    return {
      generation: consumer.generation,
      ...(draft && {
        served: {
          origin: draft.origin,
          username: draft.username,
          customId: draft.customId,
          handle: handleOf(draft),
          tenant: tenantOf(settings, consumer.namespace),
          plugins: draft.attached.plugins,
          unscopedPlugins: draft.attached.plugins.filter((plugin) =>
            pluginScope.appliesOnAllRoutes(plugin, consumer.namespace),
          ),
          credentials: found,
        },
      }),
      ...(problem && { problem }),
      named: [...new Set([...(decision.wanted?.attached.named ?? []), ...(draft?.attached.named ?? [])])],
      credentialFaults,
      warnings: [
        ...(decision.wanted?.attached.warnings ?? []),
        ...(consumer.consumerGroups.length > 0 ? [groups] : []),
        ...ignoredAnnotations(consumer),
      ],
    };
  });
}
