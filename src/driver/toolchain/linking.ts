/** What a link needs on Linux, whatever the processor. */

export const LIBRARIES = ["-Wl,--gc-sections", "-Wl,--as-needed", "-pthread", "-ldl", "-lm"];

/** Threads wait in a library's code between calls, so it is never unloaded. */
export const SHARED = ["-shared", "-Wl,-z,nodelete", "-Wl,-Bsymbolic"];
