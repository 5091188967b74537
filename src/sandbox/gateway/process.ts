// Runs one stand-in gateway as a process, configured by Kong's variables, so that it can take Kong's place in a pod.
import { optionsFromEnvironment } from './environment.ts';
import { startGateway } from './index.ts';

try {
  const gateway = await startGateway(optionsFromEnvironment(process.env));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGQUIT']) process.once(signal, () => void gateway.close());
  console.log('stand-in gateway: listening');
} catch (error) {
  console.error(`stand-in gateway: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
