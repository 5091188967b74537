/** As Go reads a boolean. */
export const isTrue = (value: string): boolean => /^(true|t|1)$/i.test(value);
