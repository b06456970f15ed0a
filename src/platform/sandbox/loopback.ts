import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { shellWords } from "../../model/text.ts";

const LOOPBACK = /^(localhost|127(?:\.\d+){3}|\[::1\])(?::(\d+))?$/;
const LISTENING = "0A";
/** The library's proxies have these inside. */
const TAKEN_PORTS = [1080, 3128];

export interface Relays {
  /** Shell commands that open the inner ends. */
  script: string;
  close(): void;
}

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}

/**
 * On Linux a sandbox with a list of hosts has a loopback of its own, and programs do not send that through a proxy.
 * So each listed port is relayed to this machine's, through a socket in `folder`. A host with no port stands for all that are open.
 */
export async function relayLoopback(hosts: string[], folder: string): Promise<Relays> {
  const addresses = new Map<string, { host: string; bind: string; port: number }>();
  for (const [, name = "", given] of hosts.map((host) => LOOPBACK.exec(host) ?? [])) {
    const ports = name === "" ? [] : given ? [Number(given)] : openPorts();
    const [host, bind] = [name.replace(/[[\]]/g, ""), name.startsWith("127") ? name : "127.0.0.1"];
    for (const port of ports) if (!TAKEN_PORTS.includes(port)) addresses.set(`${bind}:${port}`, { host, bind, port });
  }
  const relays = [...addresses.values()].map(({ host, bind, port }, index) => {
    const socket = join(folder, `relay-${index}`);
    const server = createServer({ allowHalfOpen: true }, (inner) =>
      pipeline(inner, connect({ host, port, allowHalfOpen: true }), inner, () => inner.destroy()),
    );
    const start = shellWords(
      "socat",
      "-t3600",
      `TCP4-LISTEN:${port},bind=${bind},fork,reuseaddr`,
      `UNIX-CONNECT:${socket}`,
    );
    const isOpen = `grep -qi ':${port.toString(16).padStart(4, "0")} 0*:0000 ${LISTENING}' /proc/net/tcp`;
    const wait = `until ${isOpen} || ! kill -0 $! 2>/dev/null; do sleep 0.005; done`;
    return { server: server.listen(socket), script: `${start} </dev/null >/dev/null 2>&1 &\n${wait}` };
  });
  await Promise.all(relays.map(({ server }) => once(server, "listening")));
  return {
    script: relays.map(({ script }) => script).join("\n"),
    close() {
      for (const { server } of relays) server.close();
    },
  };
}

export function openPorts(): number[] {
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"].filter(existsSync).map((table) => readFileSync(table, "utf8"));
  const rows = tables.join("").matchAll(new RegExp(`:(\\w{4}) 0+:0000 ${LISTENING} `, "g"));
  return [...new Set([...rows].map(([, port = ""]) => Number.parseInt(port, 16)))];
}
