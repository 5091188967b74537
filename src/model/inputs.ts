import type { Order, SavedPause } from './brake.ts';
import type { Change } from './changes.ts';
import type { HistoryUpdate } from './history.ts';
import type { SavedLedger } from './ledger.ts';
import type { Member } from './node.ts';
import type { ProvisionedChange } from './provisioning.ts';
import type { Question } from './questions.ts';
import type { Result } from './requests.ts';

export type InputEvent =
  | { readonly type: 'started' }
  /** The process is about to end: let go of the Lease, and start nothing new. */
  | { readonly type: 'stopping' }
  /** The time of the last `wake` command has come. */
  | { readonly type: 'tick' }
  | { readonly type: 'objects'; readonly changes: readonly Change[] }
  | { readonly type: 'members'; readonly fleet: string; readonly members: readonly Member[] }
  /** The names of the fleet's pods that an annotation says to leave alone. */
  | { readonly type: 'left-alone'; readonly fleet: string; readonly pods: readonly string[] }
  | { readonly type: 'provisioned'; readonly changes: readonly ProvisionedChange[] }
  /** With a reason, the `orders` are in force, or else a pause of everything. The core ignores `questions`. */
  | {
      readonly type: 'brake';
      readonly reason?: string;
      readonly orders?: readonly Order[];
      readonly questions?: Readonly<Record<string, Question>>;
    }
  | ({ readonly type: 'history' } & HistoryUpdate)
  | { readonly type: 'saved-pause'; readonly saved?: SavedPause }
  /** Only the part that changed is present. */
  | { readonly type: 'ledger'; readonly fleet: string; readonly saved: SavedLedger }
  | { readonly type: 'progress'; readonly id: string }
  | { readonly type: 'result'; readonly id: string; readonly result: Result };

/** All that the core learns. Plain JSON, stamped with epoch milliseconds that never go back. */
export type Input = InputEvent & { readonly at: number };
