/** The thread that builds, so that the server's own stays free to answer. */
import { parentPort } from "node:worker_threads";
import { type Build, build, type Order } from "./build.ts";

export type Reply = Build | { readonly failure: unknown };

export function takeOrders(): void {
  const reply = (message: Reply): void => parentPort?.postMessage(message);
  parentPort?.on("message", (order: Order) => {
    try {
      reply(build(order));
    } catch (failure) {
      reply({ failure });
    }
  });
}
