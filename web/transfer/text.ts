import { defineText } from '../lib/i18n/define-text.ts';

const formatNumber = (count: number): string => count.toLocaleString('en');

export const useText = defineText({
  en: {
    title: 'Import and export',
    import: 'Bring your history',
    importIntro: 'Importing a file again adds only what is new, and keeps your own changes.',
    drop: 'Drop exported files here',
    sources:
      'ChatGPT, Claude, Google AI Studio, Grok, DeepSeek, SillyTavern, Open WebUI, LibreChat, LobeChat, Claude Code, Codex, Gemini CLI, opencode, OpenAI messages or Threadkeep, as JSON, JSONL or zip.',
    choose: 'Choose files',
    uploading: 'Uploading',
    remove: (name: string) => `Cancel ${name}`,
    statuses: { RUNNING: 'Importing', DONE: 'Done', FAILED: 'Failed' },
    counts: {
      addedCount: (count: number) => `${formatNumber(count)} added`,
      updatedCount: (count: number) => `${formatNumber(count)} updated`,
      unchangedCount: (count: number) => `${formatNumber(count)} already here`,
      skippedCount: (count: number) => `${formatNumber(count)} empty and skipped`,
      characterCount: (count: number) => (count === 1 ? '1 character' : `${formatNumber(count)} characters`),
      lorebookCount: (count: number) => (count === 1 ? '1 lorebook' : `${formatNumber(count)} lorebooks`),
    },
    conversations: 'Conversations',
    allDeleted: 'They have been deleted since.',
    problems: (count: number) => (count === 1 ? '1 problem' : `${formatNumber(count)} problems`),
    unlisted: (count: number) => `And ${formatNumber(count)} more, which are counted but not listed.`,
    earlier: 'Earlier imports',
    exportAll: 'Take everything with you',
    exportAllIntro:
      'A zip archive of all your conversations, but for those that are temporary or in the bin.',
    exportTitles: { conversation: 'Export conversation', swipe: 'Export this version' },
    notFound: 'It has been deleted.',
    formats: {
      markdown: {
        name: 'Markdown',
        hint: 'For reading. The current branch, as you see it.',
        alone: 'For reading.',
      },
      sillytavern: {
        name: 'SillyTavern',
        hint: 'The current branch, with every version.',
        alone: 'A chat of one message.',
      },
      openai: {
        name: 'OpenAI messages',
        hint: 'For requests and fine-tuning, without hidden messages.',
        alone: 'For requests and fine-tuning.',
      },
      threadkeep: {
        name: 'Threadkeep',
        hint: 'Every branch, version and attached file.',
        alone: 'With all its details.',
      },
    },
    capture: 'Save chats from ChatGPT, Claude and Gemini as you go',
    captureIntro:
      'A userscript sends each reply here, with your prompt. It has not been tested on the live sites, which can change at any time.',
    install: 'Install the userscript',
    steps: {
      manager: 'Add Tampermonkey or Violentmonkey to your browser.',
      script: 'Install the userscript with the button below.',
      key: 'Create an API key with the Write scope.',
      connect:
        'On chatgpt.com, claude.ai or gemini.google.com, choose “Connect to Threadkeep…” in the extension’s menu, and enter the key and this address:',
    },
    copyAddress: 'Copy the address',
  },
  'zh-CN': {
    title: '导入与导出',
    import: '导入聊天记录',
    importIntro: '再次导入同一文件只会添加新内容，你的修改会保留。',
    drop: '把导出的文件拖到这里',
    sources:
      '支持 ChatGPT、Claude、Google AI Studio、Grok、DeepSeek、SillyTavern、Open WebUI、LibreChat、LobeChat、Claude Code、Codex、Gemini CLI、opencode、OpenAI 消息和 Threadkeep 的 JSON、JSONL 或 zip 文件。',
    choose: '选择文件',
    uploading: '上传中',
    remove: (name) => `取消 ${name}`,
    statuses: { RUNNING: '导入中', DONE: '已完成', FAILED: '失败' },
    counts: {
      addedCount: (count) => `新增 ${formatNumber(count)} 个`,
      updatedCount: (count) => `更新 ${formatNumber(count)} 个`,
      unchangedCount: (count) => `${formatNumber(count)} 个已存在`,
      skippedCount: (count) => `跳过 ${formatNumber(count)} 个空对话`,
      characterCount: (count) => `${formatNumber(count)} 个角色`,
      lorebookCount: (count) => `${formatNumber(count)} 本世界书`,
    },
    conversations: '对话',
    allDeleted: '这些对话已被删除。',
    problems: (count) => `${formatNumber(count)} 个问题`,
    unlisted: (count) => `另有 ${formatNumber(count)} 个问题已计数但未列出。`,
    earlier: '更早的导入',
    exportAll: '导出全部对话',
    exportAllIntro: '将所有对话打包为 zip 文件，不含临时对话和回收站。',
    exportTitles: { conversation: '导出对话', swipe: '导出这个版本' },
    notFound: '它已被删除。',
    formats: {
      markdown: { name: 'Markdown', hint: '便于阅读。即当前分支上看到的内容。', alone: '便于阅读。' },
      sillytavern: { name: 'SillyTavern', hint: '当前分支，包含所有版本。', alone: '只含一条消息的聊天。' },
      openai: { name: 'OpenAI 消息', hint: '用于请求和微调，不含隐藏的消息。', alone: '用于请求和微调。' },
      threadkeep: { name: 'Threadkeep', hint: '包含所有分支、版本和附件。', alone: '包含全部细节。' },
    },
    capture: '随时保存 ChatGPT、Claude 和 Gemini 上的对话',
    captureIntro:
      '用户脚本会把每条回复连同你的提问发送到这里。它尚未在真实网站上测试过，而这些网站随时可能变化。',
    install: '安装用户脚本',
    steps: {
      manager: '在浏览器中安装 Tampermonkey 或 Violentmonkey。',
      script: '点击下方按钮安装用户脚本。',
      key: '创建一个只有 WRITE 权限的 API 密钥。',
      connect:
        '在 chatgpt.com、claude.ai 或 gemini.google.com 上，从扩展菜单中选择“Connect to Threadkeep…”，然后输入密钥和这个地址：',
    },
    copyAddress: '复制地址',
  },
});
