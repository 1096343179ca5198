// A controller in Node.js, over the wire protocol of docs/protocol.md.
//   npm install && node controller.mjs tcp://127.0.0.1:5601 [KEY_FILE]
// The scenario says `controller: {use: remote, listen: "tcp://127.0.0.1:5601"}`.

import { readFileSync } from "node:fs";
import { decode, encode } from "@msgpack/msgpack";
import { Dealer } from "zeromq";

const SPEED = 0.2; // m/s

function act({ proximity: [left, right] }) {
  return { left: SPEED * (1 - 2 * right), right: SPEED * (1 - 2 * left) };
}

const [address, keyFile] = process.argv.slice(2);
const key = keyFile && JSON.parse(readFileSync(keyFile, "utf8"));
const socket = new Dealer({
  linger: 0,
  receiveTimeout: 500,
  heartbeatInterval: 500,
  heartbeatTimeout: 3000,
  ...(key && { curvePublicKey: key.public, curveSecretKey: key.secret, curveServerKey: key.server }),
});
const send = (type, fields) => socket.send(encode({ v: 1, type, ...fields }));

async function receive() {
  try {
    const [frame] = await socket.receive();
    return decode(frame);
  } catch (error) {
    if (error.code !== "EAGAIN") throw error;
    return null; // half a second of silence
  }
}

socket.connect(address);
for (let message = null; message?.type !== "bye"; message = await receive()) {
  if (message === null) await send("hello", { role: "controller" });
  else if (message.type === "senses") await send("drive", { tick: message.tick, ...act(message) });
  else if (message.type === "refused") console.error(`refused: ${message.reason}`);
}
socket.close();
