import { useEffect, useState } from 'react';
import { defineText } from '../lib/i18n/define-text.ts';

const useText = defineText({
  en: {
    insecure: 'The browser offers the microphone and camera only over HTTPS or on localhost.',
    permissionDenied: 'Access was refused. Allow it in the browser’s settings for this site.',
    unavailable: 'The device is missing, or another program is using it.',
  },
  'zh-CN': {
    insecure: '浏览器只在 HTTPS 或 localhost 下提供麦克风和摄像头。',
    permissionDenied: '访问被拒绝，请在浏览器的网站设置中允许。',
    unavailable: '找不到设备，或设备正被其他程序占用。',
  },
});

type ErrorKey = keyof ReturnType<typeof useText>;

/** Opens a microphone or camera while `constraints` is defined, and releases it afterwards. */
export function useDevice(constraints: MediaStreamConstraints | undefined): {
  stream?: MediaStream;
  error?: Error;
} {
  const text = useText();
  const [{ stream, errorKey }, setState] = useState<{ stream?: MediaStream; errorKey?: ErrorKey }>({});

  useEffect(() => {
    if (!constraints || !isSecureContext) return undefined;
    let isActive = true;
    const tracksPromise = navigator.mediaDevices.getUserMedia(constraints).then(
      (mediaStream) => {
        const tracks = mediaStream.getTracks();
        for (const track of tracks)
          track.addEventListener('ended', () => setState({ errorKey: 'unavailable' }));
        if (isActive) setState({ stream: mediaStream });
        return tracks;
      },
      ({ name }: DOMException) => {
        if (isActive) setState({ errorKey: name === 'NotAllowedError' ? 'permissionDenied' : 'unavailable' });
        return [];
      },
    );
    return () => {
      isActive = false;
      setState({});
      // The user can grant permission after this clean-up has run.
      void tracksPromise.then((tracks) => tracks.forEach((track) => track.stop()));
    };
  }, [constraints]);

  const displayedErrorKey = constraints && !isSecureContext ? 'insecure' : errorKey;
  return { stream, error: displayedErrorKey && new Error(text[displayedErrorKey]) };
}
