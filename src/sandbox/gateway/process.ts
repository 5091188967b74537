// Runs one fake Kong as a process, configured by Kong's variables, so that it can take Kong's place in a pod.
import { messageOf } from '../../model/failure.ts';
import { optionsFromEnvironment } from './environment.ts';
import { startGateway } from './index.ts';

try {
  const gateway = await startGateway(optionsFromEnvironment(process.env));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGQUIT']) process.once(signal, () => void gateway.close());
  console.log('fake Kong: listening');
} catch (error) {
  console.error(`fake Kong: ${messageOf(error)}`);
  process.exitCode = 1;
}
