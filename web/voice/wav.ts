/** Encodes `samples` as mono 16-bit PCM, which every transcription server accepts. */
export function encodeWav(samples: Float32Array, rate: number): Blob {
  const encodeUint32 = (...values: number[]): BlobPart => Uint32Array.from(values);
  const encodeUint16 = (...values: number[]): BlobPart => Uint16Array.from(values);
  const data = Int16Array.from(samples, (sample) => Math.max(-1, Math.min(1, sample)) * 0x7fff);
  const format = [encodeUint16(1, 1), encodeUint32(rate, 2 * rate), encodeUint16(2, 16)];
  return new Blob(
    [
      'RIFF',
      encodeUint32(36 + data.byteLength),
      'WAVEfmt ',
      encodeUint32(16),
      ...format,
      'data',
      encodeUint32(data.byteLength),
      data,
    ],
    { type: 'audio/wav' },
  );
}
