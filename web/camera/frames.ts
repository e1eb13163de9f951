import { computeScene } from './scene.ts';

function drawFrame(
  video: HTMLVideoElement,
  width: number,
  height: number,
): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(width, height).getContext('2d')!;
  context.imageSmoothingQuality = 'high';
  context.drawImage(video, 0, 0, width, height);
  return context;
}

/** Downsamples `video` to 32×24 pixels, which averages out sensor noise. */
export function readScene(video: HTMLVideoElement): number[] {
  return computeScene(drawFrame(video, 32, 24).getImageData(0, 0, 32, 24).data);
}

export async function captureImage(video: HTMLVideoElement, name: string, maxSidePx: number): Promise<File> {
  const { videoWidth, videoHeight } = video;
  const scale = Math.min(1, maxSidePx / Math.max(videoWidth, videoHeight));
  const { canvas } = drawFrame(video, Math.round(videoWidth * scale), Math.round(videoHeight * scale));
  const blob = await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.85 });
  const time = new Date().toISOString().slice(0, 19).replaceAll(':', '-');
  return new File([blob], `${name}-${time}.jpg`, { type: blob.type });
}
