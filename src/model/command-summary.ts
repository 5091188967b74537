import type { Command } from './commands.ts';
import type { RequestOf, RequestType } from './requests.ts';

/** A command without its request's content: enough for a timeline, and to show where a replay differs. */
export type CommandSummary =
  | Exclude<Command, { type: 'request' }>
  | {
      readonly type: 'request';
      readonly id: string;
      readonly request: RequestOf<'vet'> | { readonly type: Exclude<RequestType, 'vet'> };
    };

export function summariseCommand(command: Command): CommandSummary {
  if (command.type !== 'request') return command;
  const { id, request } = command;
  return { type: 'request', id, request: request.type === 'vet' ? request : { type: request.type } };
}
