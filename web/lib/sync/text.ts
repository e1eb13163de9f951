import { defineText } from '../i18n/define-text.ts';

export const useText = defineText({
  en: {
    connecting: 'Connecting…',
    live: 'In sync',
    reconnecting: 'Reconnecting…',
    offline: 'No connection to the server. This page will catch up when it is back.',
  },
  'zh-CN': {
    connecting: '连接中…',
    live: '已同步',
    reconnecting: '正在重新连接…',
    offline: '与服务器的连接已断开，恢复后会自动同步。',
  },
});
