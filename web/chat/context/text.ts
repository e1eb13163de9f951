import { defineText } from '../../lib/i18n/define-text.ts';

export const useText = defineText({
  en: {
    meter: (percent: number) => `Context: ${percent}% used`,
    omitted: 'Older messages are left out',
    marker: 'The model is given a summary of the messages above',
    markerWithGap: 'The model is given a summary of only some messages above',
    readSummary: 'Read it',
    invalidatesSummary:
      'A summary that you edited covers this message, and will no longer be given to the model. Its text is kept under “What the model is given”.',
    summaryInvalidated: 'The summary that you edited is no longer given to the model. Its text is kept.',
    pin: 'Pin',
    pinHint: 'The model is always given it.',
    unpin: 'Unpin',
    pinned: 'Pinned',
    hide: 'Hide from the model',
    hideHint: 'It stays in your history.',
    unhide: 'Show to the model',
    hidden: 'Hidden',
    sources: { VOICE: 'Spoken', CAMERA: 'Snapshot', OBSERVATION: 'Observed' },
  },
  'zh-CN': {
    meter: (percent) => `上下文：已用 ${percent}%`,
    omitted: '较早的消息未包含在内',
    marker: '以上消息以摘要形式提供给模型',
    markerWithGap: '以上消息只有一部分写入了提供给模型的摘要',
    readSummary: '查看',
    invalidatesSummary:
      '你编辑过的摘要涵盖这条消息，之后将不再提供给模型。摘要文字会保留在“模型看到的内容”中。',
    summaryInvalidated: '你编辑过的摘要已不再提供给模型，摘要文字仍然保留。',
    pin: '固定',
    pinHint: '始终发送给模型。',
    unpin: '取消固定',
    pinned: '已固定',
    hide: '对模型隐藏',
    hideHint: '仍保留在历史中。',
    unhide: '对模型显示',
    hidden: '已隐藏',
    sources: { VOICE: '语音', CAMERA: '快照', OBSERVATION: '观察' },
  },
});
