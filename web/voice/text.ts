import { defineText } from '../lib/i18n/define-text.ts';

export const useText = defineText({
  en: {
    voice: 'Voice',
    statuses: {
      starting: 'Waiting for the microphone…',
      listening: 'Listening',
      hearing: 'Hearing you…',
      transcribing: 'Transcribing…',
      muted: 'The microphone is off',
      elsewhere: 'Open a conversation to talk',
    },
    hint: 'Pause to send. Speak over a reply to stop it.',
    notSetUp: 'To talk, an administrator must set TRANSCRIPTION_MODEL.',
    noVoice: 'This device has no voice of its own to read replies with.',
    microphone: 'Microphone',
    readAloud: 'Read replies aloud',
    end: 'End voice',
    notSent: 'What you said was not sent, and is in the message box.',
    open: 'Open',
    notTranscribed: (count: number) =>
      count === 1 ? 'A recording was not transcribed.' : `${count} recordings were not transcribed.`,
    discard: 'Discard',
  },
  'zh-CN': {
    voice: '语音',
    statuses: {
      starting: '正在等待麦克风…',
      listening: '正在聆听',
      hearing: '听到你在说话…',
      transcribing: '正在转写…',
      muted: '麦克风已关闭',
      elsewhere: '打开一个对话即可说话',
    },
    hint: '停顿即发送，开口即可打断回复。',
    notSetUp: '需要管理员设置 TRANSCRIPTION_MODEL 才能语音输入。',
    noVoice: '这台设备没有可用于朗读的本地语音。',
    microphone: '麦克风',
    readAloud: '朗读回复',
    end: '结束语音',
    notSent: '你说的话未能发送，已放入输入框。',
    open: '打开',
    notTranscribed: (count) => `有 ${count} 段录音未能转写。`,
    discard: '丢弃',
  },
});
