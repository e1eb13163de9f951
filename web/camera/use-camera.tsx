import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { useDevice } from '../devices/use-device.ts';
import { useText } from './text.ts';
import './camera.css';

interface Camera {
  preview: ReactNode;
  /** Undefined until the video is playing. */
  video?: HTMLVideoElement;
  error?: Error;
}

export function useCamera(facingMode: string): Camera {
  const text = useText();
  const { stream, error } = useDevice(useMemo(() => ({ video: { facingMode, width: 1920 } }), [facingMode]));
  const [video, setVideo] = useState<HTMLVideoElement>();
  const ref = useRef<HTMLVideoElement>(null);
  useEffect(() => {
    if (ref.current) ref.current.srcObject = stream ?? null;
  }, [stream]);

  const preview = (
    <video
      ref={ref}
      className="camera-preview"
      aria-label={text.preview}
      autoPlay
      muted
      playsInline
      onPlaying={({ currentTarget }) => setVideo(currentTarget)}
      onEmptied={() => setVideo(undefined)}
    />
  );
  return { preview, video: stream && video, error };
}
