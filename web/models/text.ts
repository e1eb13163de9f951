import { defineText } from '../lib/i18n/define-text.ts';

export const useText = defineText({
  en: {
    model: 'Model',
    find: 'Find a model, or type provider/model',
    none: 'No model matches.',
    unlisted: 'Not listed',
    providerFailing: (name: string) =>
      `The default model is unavailable: the provider “${name}” has not listed any model.`,
    checkProviders: 'Check the providers',
  },
  'zh-CN': {
    model: '模型',
    find: '查找模型，或输入 服务商/模型',
    none: '没有匹配的模型。',
    unlisted: '未列出',
    providerFailing: (name) => `默认模型不可用：服务商“${name}”未列出任何模型。`,
    checkProviders: '检查服务商',
  },
});
