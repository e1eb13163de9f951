import { defineText } from '../../lib/i18n/define-text.ts';

export const useText = defineText({
  en: {
    message: 'Message',
    placeholder: 'Write a message…',
    send: 'Send',
    stop: 'Stop',
    camera: 'Camera',
    voice: 'Voice',
  },
  'zh-CN': {
    message: '消息',
    placeholder: '输入消息…',
    send: '发送',
    stop: '停止',
    camera: '摄像头',
    voice: '语音',
  },
});
