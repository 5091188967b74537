import { traceOf } from '../inspector/index.ts';
import type { Core } from '../machines/core.ts';
import type { Fleet } from '../machines/fleet.ts';
import { fleetView } from '../machines/view.ts';
import { messageOf } from '../model/failure.ts';
import { ANSWER_PREFIX, QUESTION_PREFIX } from '../model/questions.ts';
import type { AnswerTo, Question } from '../model/questions.ts';
import type { Place } from '../model/settings.ts';
import { explain, listChanges, missingPods, previewOrder, statusOf, type History } from '../query/index.ts';
import { dataOf } from '../streams/index.ts';
import type { ShellDeps } from './deps.ts';
import { readByName } from './requests/read-by-name.ts';
import type { Runnable } from './runnable.ts';

const ATTEMPTS = 10;
/** A ConfigMap holds 1 MiB, and the orders must always fit. */
const LONGEST_ANSWER = 600_000;
const TOO_LONG = {
  refusal: 'the answer is too long for a ConfigMap: ask for less, or forward the inspector port and give --url',
};

/** Tells when every node has confirmed all of the newest revision, or of a later one. A node that then goes on still counts. */
function arrivalAt(fleet: Fleet): () => boolean {
  const wanted = fleet.revisions.desired?.number ?? 0;
  const arrived = new Set<string>();
  return () => {
    const { gateways, pushesHeld } = fleetView(fleet);
    const idle = new Set(gateways.flatMap(({ name, activity }) => (activity === 'serving' ? name : [])));
    for (const { name, revision = 0, withheld } of fleet.nodes.progress().progress)
      if (withheld.length === 0 && (idle.has(name) ? revision >= wanted : revision > wanted)) arrived.add(name);
    return !!pushesHeld || gateways.every((one) => !one.takesTraffic || one.leftAlone || arrived.has(one.name));
  };
}

/** While this replica leads, it answers the questions that commands write in the brake's ConfigMap. */
export function answerQuestions(
  { core, history, cluster, clock, log }: ShellDeps & { readonly core: Core; readonly history: History },
  place: Place,
): Runnable {
  const closed = new AbortController();
  let asked: Readonly<Record<string, Question>> = {};
  const begun = new Set<string>();
  const failed = new Map<string, number>();
  let onStep: (() => void)[] = [];

  async function until(id: string, holds: () => boolean): Promise<void> {
    while (id in asked && !holds()) await new Promise<void>((resolve) => onStep.push(resolve));
  }

  function saved(id: string, number: number): Promise<void> {
    return until(id, () => core.brake.trouble !== undefined || core.brake.history.isSavedUpTo(number));
  }

  async function served(id: string): Promise<AnswerTo<'served'>> {
    const { brake } = core;
    await until(id, () => core.fleets.every(({ compile }) => compile.matches('idle')));
    await Promise.all(core.fleets.map((fleet) => until(id, arrivalAt(fleet))));
    await saved(id, Math.max(...brake.orders.map(({ reason }) => brake.history.markOf(reason)?.number ?? 0)));

    const { fleets } = core.view();
    const blocked = fleets.find(({ pushesHeld }) => pushesHeld);
    if (blocked) throw new Error(`the order stands, but fleet ${blocked.name} takes no edit: ${blocked.pushesHeld}`);
    const missing = missingPods(core);
    const lost = missing.find(({ forGood }) => forGood);
    if (lost) throw new Error(`the order stands, but ${lost.text}`);
    const gateways = fleets
      .flatMap((fleet) => fleet.gateways)
      .filter((one) => one.takesTraffic && !one.leftAlone).length;
    const warnings = missing.map(({ text }) => text);
    if (brake.trouble) warnings.push(`It may not outlast a restart: ${brake.trouble}`);
    return { gateways, warnings };
  }

  async function answerTo(id: string, question: Question): Promise<object> {
    if (question.type === 'history') return listChanges(core.brake, question);
    if (question.type === 'status') return statusOf(core, clock.now());
    if (question.type === 'explain') return explain(core, history, question.key);
    if (question.type === 'trace') return traceOf(core, question);
    if (question.type === 'served') return served(id);
    const work = previewOrder(core.brake, question, clock.now());
    let step = work.next();
    for (; !step.done; step = work.next()) await new Promise<void>((resolve) => clock.soon(resolve));
    // The next leader would give the number of an unsaved change to another.
    if (step.value.to) await saved(id, step.value.to.number);
    return step.value;
  }

  async function write(id: string, answer: object): Promise<string | undefined> {
    for (let attempt = 1; id in asked && !closed.signal.aborted; attempt++) {
      const found = await readByName(cluster, { resource: 'ConfigMap', ...place }, closed.signal);
      if (!found.ok) return found.message;
      const { [QUESTION_PREFIX + id]: question, ...others } = dataOf(found.object);
      if (!found.object || question === undefined) break;
      const data = { ...others, [ANSWER_PREFIX + id]: JSON.stringify(answer) };
      const written = await cluster.update('ConfigMap', { ...found.object, data }, closed.signal);
      if (written.ok) break;
      if (written.reason !== 'conflict' || attempt === ATTEMPTS) return written.message;
    }
    return undefined;
  }

  async function reply(id: string, question: Question): Promise<void> {
    const answer = await answerTo(id, question).catch((error: unknown) => ({ refusal: messageOf(error) }));
    const problem = await write(id, JSON.stringify(answer).length > LONGEST_ANSWER ? TOO_LONG : answer).catch(
      messageOf,
    );
    if (!problem || closed.signal.aborted) return;
    if (!failed.has(id)) log.warn({ logger: 'brake' }, `Cannot answer a command: ${problem}`);
    const failures = (failed.get(id) ?? 0) + 1;
    failed.set(id, failures);
    // The next step of the core then takes the question up again.
    if (failures < ATTEMPTS) begun.delete(id);
  }

  return {
    observe(input) {
      if (input.type === 'brake') asked = input.questions ?? {};
      for (const resolve of onStep) resolve();
      onStep = [];
      for (const ids of [begun, failed]) for (const id of ids.keys()) if (!(id in asked)) ids.delete(id);
      if (!core.brake.recording) return;
      for (const [id, question] of Object.entries(asked)) {
        if (begun.has(id)) continue;
        begun.add(id);
        void reply(id, question);
      }
    },
    close: () => closed.abort(),
  };
}
