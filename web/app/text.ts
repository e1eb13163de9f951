import { defineText } from '../lib/i18n/define-text.ts';

export const useText = defineText({
  en: {
    navigation: 'Conversations',
    newConversation: 'New conversation',
    settings: 'Settings',
    characters: 'Characters',
    trash: 'Bin',
    search: 'Search messages',
    searchFor: (query: string) => `Search messages for “${query}”`,
    transfer: 'Import and export',
    goTo: 'Go to',
    paletteHint: 'Type a title or a command',
    lightTheme: 'Use the light theme',
    darkTheme: 'Use the dark theme',
  },
  'zh-CN': {
    navigation: '对话',
    newConversation: '新对话',
    settings: '设置',
    characters: '角色',
    trash: '回收站',
    search: '搜索消息',
    searchFor: (query) => `在消息中搜索“${query}”`,
    transfer: '导入与导出',
    goTo: '前往',
    paletteHint: '输入标题或命令',
    lightTheme: '使用浅色主题',
    darkTheme: '使用深色主题',
  },
});
