import { z } from "loopback-hub";
import { DEFAULT_URL, parseAddress } from "./address.ts";

/** A list, one name, or several with commas between them. */
const Names = z
  .union([z.string().transform((names) => names.split(",")), z.int(), z.array(z.union([z.string(), z.int()]))])
  .transform((names) => [...new Set([names].flat().map((name) => String(name).trim()))].filter(Boolean))
  .default([]);

export const Token = z
  .string()
  .transform((token) => token.trim().replace(/^Bearer\s+/i, ""))
  .pipe(z.string().regex(/^[!-~]+$/, "Expected an auth token, with no spaces in it."));

export const Options = z
  .strictObject({
    /** The server, or any page of the organisation on it. */
    url: z.string().default(DEFAULT_URL),
    /** The organisation's slug. It may be left out when `url` names it. */
    org: z.union([z.string().trim(), z.int().transform(String)]).optional(),
    /** Slugs or ids. By default, every project that the token can read. */
    projects: Names,
    token: Token,
    /** By default, all of them. */
    environments: Names,
    /** Whether to read user feedback as well as issues. */
    feedback: z.boolean().default(true),
    /** The internal integration's client secret. Without it, webhooks are refused. */
    webhookSecret: z.string().trim().min(1).optional(),
    /** Needed only for a GlitchTip that is not recognised by itself. */
    server: z.enum(["sentry", "glitchtip"]).optional(),
  })
  .transform((typed, context) => {
    const complain = (name: string, message: string): never => {
      context.addIssue({ code: "custom", path: [name], message });
      return z.NEVER;
    };
    const address = parseAddress(typed.url);
    if (typeof address === "string") return complain("url", address);

    const org = typed.org ? slugIn(typed.org) : address.org;
    if (!org || !/^[\w-]+$/.test(org)) {
      return complain("org", 'Expected the organisation\'s slug, such as "acme" in https://acme.sentry.io.');
    }
    return { ...typed, url: address.url, org: org.toLowerCase() };
  });
export type Options = z.infer<typeof Options>;

function slugIn(org: string): string | undefined {
  if (!/[./]/.test(org)) return org;
  const address = parseAddress(org);
  return typeof address === "string" ? undefined : address.org;
}
