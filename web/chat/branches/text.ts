import { defineText } from '../../lib/i18n/define-text.ts';

const formatNumber = (count: number): string => count.toLocaleString('en');

export const useText = defineText({
  en: {
    title: 'Map of the branches',
    span: (from: number, to: number) =>
      from === to ? `Message ${formatNumber(from)}` : `Messages ${formatNumber(from)}–${formatNumber(to)}`,
    current: 'Current',
    view: 'View',
    switch: 'Switch',
    noText: 'No text.',
    description: 'Open a branch to read it without changing anything, or switch to go on from its end.',
    unbranched: 'This conversation has no other branch. “Branch from here” in a message’s menu starts one.',
  },
  'zh-CN': {
    title: '分支图',
    span: (from, to) =>
      from === to ? `第 ${formatNumber(from)} 条` : `第 ${formatNumber(from)}–${formatNumber(to)} 条`,
    current: '当前',
    view: '查看',
    switch: '切换',
    noText: '没有文字。',
    description: '点开分支即可阅读，不会改动任何内容；切换后可从它的末尾继续。',
    unbranched: '这个对话还没有其他分支。在消息菜单中选择“从这里开始分支”即可创建。',
  },
});
