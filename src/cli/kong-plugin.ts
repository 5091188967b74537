import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Option, type Command } from 'commander';
import { stringify } from 'yaml';
import { COMPANION } from '../model/companion.ts';
import { pluginFiles, pluginFolder } from './packaged.ts';

function configMapOf(name: string): string {
  return stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: pluginFiles() }, { lineWidth: 0 });
}

export function declareKongPluginCommand(program: Command): void {
  program
    .command('kong-plugin')
    .summary('Write out the companion plugin, with which Kong takes changes without a reload')
    .addOption(new Option('--out <dir>', `write it to DIR/kong/plugins/${COMPANION}/`).conflicts('configmap'))
    .addOption(new Option('--configmap [name]', 'print it as a ConfigMap').preset('lockstep-kong-plugin'))
    .action(({ out, configmap }: { out?: string; configmap?: string }) => {
      if (configmap) return void process.stdout.write(configMapOf(configmap));
      if (!out) throw new Error('give --out DIR or --configmap');
      const folder = join(out, 'kong', 'plugins', COMPANION);
      cpSync(pluginFolder(), folder, { recursive: true });
      process.stdout.write(
        `Wrote ${folder}. Kong needs plugins=bundled,${COMPANION} and lua_package_path=${join(out, '?.lua')};;\n`,
      );
    });
}
