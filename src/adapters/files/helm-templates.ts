export type TemplateAt = (line: number) => string | undefined;

/** Helm starts each document of its output with a comment that names the template. */
export function helmTemplatesIn(text: string): TemplateAt | undefined {
  if (!text.includes('# Source: ')) return undefined;
  let current: string | undefined;
  const byLine = text.split(/\r\n?|\n/).map((line) => {
    if (line.startsWith('---')) current = undefined;
    return (current ??= /^# Source: (.+)/.exec(line)?.[1]?.trim());
  });
  return (line) => byLine[line - 1];
}
