/** Fires at the first SIGTERM or SIGINT, with its name as the reason. A second one ends the process the usual way. */
export function shutdownSignal(): AbortSignal {
  const controller = new AbortController();
  const names = ['SIGTERM', 'SIGINT'] as const;
  const heard = (name: NodeJS.Signals): void => {
    for (const each of names) process.off(each, heard);
    controller.abort(name);
  };
  for (const name of names) process.on(name, heard);
  return controller.signal;
}
