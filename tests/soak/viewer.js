// Opens the live viewer in Chromium, watches for a while, and leaves.
// Usage: node viewer.js ADDRESS MILLISECONDS
import process from 'node:process';
import { setTimeout } from 'node:timers/promises';
import { launch } from '../viewer/browser.js';

const browser = await launch();
const page = await browser.newPage();
let messages = 0;
page.on('websocket', (socket) => socket.on('framereceived', () => messages++));
page.on('pageerror', (error) => console.log(`page error: ${error.stack}`));
await page.goto(process.argv[2]);
while (messages < 3) {
    await setTimeout(50);
}
await setTimeout(Number(process.argv[3]));
await browser.close();
console.log(`got ${messages} messages`);
