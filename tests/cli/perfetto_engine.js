// SPDX-License-Identifier: MIT
// Runs Perfetto's WebAssembly trace processor, from the folder given, between stdin and stdout.
const fs = require("fs");
const folder = process.argv[2];

Object.assign(globalThis, {
  self: globalThis,
  location: { href: "" },
  fetch: undefined,
  importScripts() {},
  XMLHttpRequest: class {
    open() {}
    send() {
      this.response = new Uint8Array(fs.readFileSync(`${folder}/trace_processor.wasm`)).buffer;
    }
  },
});
console.log = console.error;
(0, eval)(fs.readFileSync(`${folder}/engine_bundle.js`, "utf8")
  .replace("const wasmBridge =", "const wasmBridge = self.bridge ="));

self.bridge.whenInitialized.then(() => {
  const port = { postMessage: reply => process.stdout.write(reply) };
  self.onmessage({ data: port });
  port.onmessage({ data: new Uint8Array(fs.readFileSync(0)) });
});
