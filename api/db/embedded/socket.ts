import { Duplex } from 'node:stream';
import { concatTransferableBytes } from './concat-bytes.ts';
import type { Engine } from './engine.ts';

/**
 * A socket for `pg` that is connected to an `Engine`. All writes made while it is corked are sent as one
 * message.
 */
export class EngineSocket extends Duplex {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    super();
    this.#engine = engine;
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  // `pg` calls these on every socket.
  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}

  override _read(): void {}

  override _writev(writes: { chunk: Buffer }[], done: () => void): void {
    this.#engine.sendRequest(concatTransferableBytes(writes.map(({ chunk }) => chunk))).then(
      (response) => this.push(response),
      (error: Error) => this.destroy(error),
    );
    done();
  }

  override _final(done: () => void): void {
    done();
    this.destroy();
  }
}
