import { defineText } from '../../lib/i18n/define-text.ts';

export const useText = defineText({
  en: {
    attach: 'Attach files',
    attachments: 'Attachments',
    drop: 'Drop files to attach them',
    remove: (name: string) => `Remove ${name}`,
    uploading: (name: string) => `Uploading ${name}`,
    expired: 'Expired. Attach it again.',
    notUtf8: 'Not UTF-8 text. Save it as UTF-8 and attach it again.',
    imagesUnsupported: 'This model does not accept images. Choose another model to attach them.',
    tooMany: (limit: number) => `A message can have ${limit} files. The rest were left out.`,
  },
  'zh-CN': {
    attach: '添加附件',
    attachments: '附件',
    drop: '松开即可添加附件',
    remove: (name) => `移除 ${name}`,
    uploading: (name) => `正在上传 ${name}`,
    expired: '已过期，请重新添加。',
    notUtf8: '不是 UTF-8 文本。请另存为 UTF-8 后重新添加。',
    imagesUnsupported: '这个模型不接受图片。请换一个模型后再添加。',
    tooMany: (limit) => `一条消息最多带 ${limit} 个文件，其余的未添加。`,
  },
});
