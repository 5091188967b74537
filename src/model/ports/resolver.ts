/** The addresses of a host name. Undefined when there is no answer soon. */
export type Resolver = (host: string) => Promise<readonly string[] | undefined>;
