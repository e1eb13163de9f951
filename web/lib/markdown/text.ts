import { defineText } from '../i18n/define-text.ts';

export const useText = defineText({
  en: {
    copyCode: 'Copy code',
    done: 'Done',
    loadImage: (host: string) => `Load image from ${host}`,
    openImage: (host: string) => `Open the image at ${host}`,
  },
  'zh-CN': {
    copyCode: '复制代码',
    done: '已完成',
    loadImage: (host) => `加载来自 ${host} 的图片`,
    openImage: (host) => `打开来自 ${host} 的图片`,
  },
});
